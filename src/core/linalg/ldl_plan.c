#include "core/linalg/ldl_plan.h"

#include "core/base/simd.h"

#include <limits.h>
#include <stdint.h>

/* A node while the rows of the factor are being traced. */
struct node {
    int parent;
    int last_row; /* the latest row that reached it */
    int position; /* of that row among the node's rows */
    int row;      /* offset into plan->rows */
    int target;   /* a thin column's next place in plan->thin_target */
};

struct builder {
    struct elimination tree;
    struct nodes nodes;
    struct node *node;
    int *node_of; /* for each column */
    int *base;    /* entry (position, column) lies at base[column] + position */
    int *reached;
    int *padded, padded_count; /* the supernodes that have all the rows of the tail */
    struct ldl_plan *plan;
};

struct totals {
    size_t rows, values, targets;
};

static void add_thin_column(struct ldl_plan *plan, int length)
{
    if (plan->run_count == 0 || plan->runs[plan->run_count - 1].length != length)
        plan->runs[plan->run_count++] = (struct thin_run){0, length};
    plan->runs[plan->run_count - 1].columns++;
}

/* Offsets may wrap here; the caller refuses totals beyond INT_MAX before any is used. */
static struct totals lay_out_nodes(struct builder *b)
{
    struct ldl_plan *plan = b->plan;
    struct totals at = {0};
    for (int k = 0; k < b->nodes.count; k++) {
        const int first = b->nodes.first[k], width = b->nodes.first[k + 1] - first;
        const int below = b->tree.count[first + width - 1], height = width + below;
        b->node[k] =
            (struct node){b->tree.parent[first + width - 1], -1, 0, (int)at.rows, (int)at.targets};
        if (k < plan->thin) {
            add_thin_column(plan, below);
            at.targets += below * (below + 1) / 2;
        } else {
            plan->supernodes[k - plan->thin] =
                (struct supernode){first, width, height, (int)at.rows, (int)at.values, 0};
            plan->tallest = larger_int(plan->tallest, height);
            plan->widest = larger_int(plan->widest, width);
            if (b->node[k].parent == b->nodes.tail && below == plan->n - b->nodes.tail)
                b->padded[b->padded_count++] = k;
        }
        for (int j = first; j < first + width; j++, at.values += height) {
            b->node_of[j] = k;
            b->base[j] = (int)at.values;
            plan->diagonal_slot[j] = (int)(at.values + j - first);
        }
        at.rows += height;
    }
    for (int k = 0; k < b->nodes.count; k++)
        b->node[k].parent = b->node[k].parent < 0 ? -1 : b->node_of[b->node[k].parent];
    return at;
}

/* The slot of the row being traced in a column that it has reached. */
static int slot_in(const struct builder *b, int column)
{
    return b->base[column] + b->node[b->node_of[column]].position;
}

/* Appends row k to every node on the path from one up to its own, and lists the thin ones. */
INLINED void climb(const struct builder *b, int k, int at, int *reached)
{
    for (; b->node[at].last_row != k; at = b->node[at].parent) {
        struct node *node = &b->node[at];
        node->last_row = k;
        b->plan->rows[node->row + ++node->position] = k;
        b->reached[*reached] = at;
        *reached += at < b->plan->thin;
    }
}

/* Gives row k to every node that has it, and places its entries. */
static void trace_row(const struct builder *b, int k, struct row row)
{
    struct ldl_plan *plan = b->plan;
    struct node *own = &b->node[b->node_of[k]];
    own->last_row = k;
    own->position = k - b->nodes.first[b->node_of[k]];
    plan->rows[own->row + own->position] = k;
    int reached = 0;
    for (int p = 0; k >= b->nodes.tail && p < b->padded_count; p++)
        climb(b, k, b->padded[p], &reached);
    for (int e = 0; e < row.count; e++) {
        const int column = b->tree.place[row_column(row, e)];
        if (column > k)
            continue;
        climb(b, k, b->node_of[column], &reached);
        plan->entry_slot[plan->entry_count] = slot_in(b, column);
        plan->entry_value[plan->entry_count++] = row.values[e];
    }
    for (int r = 0; r < reached; r++) {
        struct node *node = &b->node[b->reached[r]];
        int *target = plan->thin_target + node->target;
        for (int a = 1, count = node->position; a <= count; a++)
            target[a - 1] = slot_in(b, plan->rows[node->row + a]);
        node->target += node->position;
    }
}

/* Splits each supernode's rows by the supernodes that own them. Counts, or with fill records, one
 * update for each piece; cursor has an entry for each supernode. */
static void scan_updates(const struct builder *b, int *cursor, bool fill)
{
    struct ldl_plan *plan = b->plan;
    for (int s = 0; s < plan->supernode_count; s++) {
        const struct supernode *source = &plan->supernodes[s];
        const int *rows = plan->rows + source->row;
        for (int offset = source->width, end = offset; offset < source->height; offset = end) {
            const int owner = b->node_of[rows[offset]];
            while (end < source->height && b->node_of[rows[end]] == owner)
                end++;
            const int slot = cursor[owner - plan->thin]++;
            if (fill)
                plan->updates[slot] = (struct supernode_update){s, offset, end - offset};
        }
    }
}

static enum error_code list_updates(const struct builder *b, struct arena *scratch,
                                    struct arena *arena)
{
    struct ldl_plan *plan = b->plan;
    int *cursor = ARENA_ZEROED(scratch, int, (size_t)plan->supernode_count + 1);
    TRY(arena_status(scratch));
    scan_updates(b, cursor, false);
    int total = 0;
    for (int s = 0; s <= plan->supernode_count; s++) {
        const int count = cursor[s];
        plan->supernodes[s].update = cursor[s] = total;
        total += count;
    }
    plan->updates = ARENA_NEW(arena, struct supernode_update, total);
    TRY(arena_status(arena));
    scan_updates(b, cursor, true);
    return ERR_NONE;
}

/* Sorts the supernodes by their height in the tree. */
static enum error_code schedule_supernodes(const struct builder *b, struct arena *scratch)
{
    struct ldl_plan *plan = b->plan;
    const int count = plan->supernode_count;
    int *level = ARENA_ZEROED(scratch, int, count);
    int *cursor = ARENA_ZEROED(scratch, int, (size_t)count + 1);
    TRY(arena_status(scratch));
    for (int s = 0; s < count; s++) {
        const int parent = b->node[plan->thin + s].parent - plan->thin;
        if (parent >= 0)
            level[parent] = larger_int(level[parent], level[s] + 1);
        cursor[level[s] + 1]++;
    }
    for (int s = 0; s < count; s++)
        cursor[s + 1] += cursor[s];
    for (int s = 0; s < count; s++)
        plan->schedule[cursor[level[s]]++] = s;
    return ERR_NONE;
}

static enum error_code allocate_nodes(struct builder *b, int n, struct arena *scratch,
                                      struct arena *arena)
{
    const int thin = b->nodes.thin, supernodes = b->nodes.count - thin;
    b->node = ARENA_NEW(scratch, struct node, b->nodes.count);
    b->node_of = ARENA_NEW(scratch, int, n);
    b->base = ARENA_NEW(scratch, int, n);
    b->reached = ARENA_NEW(scratch, int, (size_t)n + 1);
    b->padded = ARENA_NEW(scratch, int, supernodes);
    b->padded_count = 0;
    const struct ldl_plan plan = {
        .n = n,
        .order = ARENA_COPY(arena, int, b->tree.order, n),
        .flops = b->tree.flops,
        .diagonal_slot = ARENA_NEW(arena, int, n),
        .thin = thin,
        .runs = ARENA_NEW(arena, struct thin_run, thin),
        .supernode_count = supernodes,
        .supernodes = ARENA_NEW(arena, struct supernode, (size_t)supernodes + 1),
        .schedule = ARENA_NEW(arena, int, supernodes),
    };
    b->plan = ARENA_COPY(arena, struct ldl_plan, &plan, 1);
    return arena_status(arena);
}

static enum error_code allocate_entries(struct ldl_plan *plan, struct totals totals, size_t entries,
                                        struct arena *arena)
{
    /* Slots are ints, so a larger factor counts as one that no budget can hold. */
    const bool addressable = totals.values <= INT_MAX && totals.targets <= INT_MAX;
    plan->value_count = (int)totals.values;
    plan->rows = ARENA_NEW(arena, int, addressable ? totals.rows : SIZE_MAX);
    plan->thin_target = ARENA_NEW(arena, int, totals.targets);
    plan->entry_slot = ARENA_NEW(arena, int, entries);
    plan->entry_value = ARENA_NEW(arena, double, entries);
    return arena_status(arena);
}

static enum error_code build(const struct matrix *K, struct ordering_request request,
                             const struct task *scratch, struct arena *arena,
                             const struct ldl_plan **plan)
{
    struct builder b;
    TRY(ordering_choose(K, request, scratch, &b.tree));
    TRY(supernodes_find(K->rows, &b.tree, scratch->arena, &b.nodes));
    TRY(allocate_nodes(&b, K->rows, scratch->arena, arena));
    TRY(allocate_entries(b.plan, lay_out_nodes(&b), matrix_stored(K) / 2, arena));
    for (int k = 0; k < K->rows; k++)
        trace_row(&b, k, matrix_row(K, b.tree.order[k]));
    TRY(list_updates(&b, scratch->arena, arena));
    *plan = b.plan;
    return schedule_supernodes(&b, scratch->arena);
}

enum error_code ldl_plan_create(const struct matrix *K, struct ordering_request request,
                                const struct task *task, const struct ldl_plan **plan)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = build(K, request, &in_scratch, task->arena, plan);
    arena_free(&scratch);
    return code;
}
