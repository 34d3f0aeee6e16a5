#include "core/linalg/supernodes.h"

#include "core/linalg/panel.h"

enum { FAT = -1, SIBLING_WIDTH = 32 };

/* A dense update is over ten times as quick for each entry, so this share of nonzeros repays it. */
static const double PADDED_FROM = 0.3;

/* A thin column's height above the leaves, or FAT. Returns the number of levels. */
static int find_levels(int n, const struct elimination *tree, int *level)
{
    int levels = 0;
    for (int j = 0; j < n; j++) {
        const int parent = tree->parent[j];
        if (tree->count[j] > THIN_MAX)
            level[j] = FAT;
        levels = larger_int(levels, level[j] + 1);
        if (parent >= 0 && level[parent] != FAT)
            level[parent] = level[j] == FAT ? FAT : larger_int(level[parent], level[j] + 1);
    }
    return levels;
}

/* A stable counting sort of the columns in from by key, which is below keys. */
static void sort_by(int count, const int *from, const int *key, int keys, int *tally, int *to)
{
    for (int k = 0; k <= keys; k++)
        tally[k] = 0;
    for (int k = 0; k < count; k++)
        tally[key[from[k]] + 1]++;
    for (int k = 0; k < keys; k++)
        tally[k + 1] += tally[k];
    for (int k = 0; k < count; k++)
        to[tally[key[from[k]]]++] = from[k];
}

/* Lists the fat columns in postorder. Longer children go last, next to their parent, because they
 * merge with it best. by_length has the columns shortest first; work has 2 n entries. */
static void postorder(int n, const struct elimination *tree, int fat, const int *by_length,
                      int *work, int *out)
{
    int *child = work, *sibling = work + n;
    for (int k = 0; k < fat; k++)
        child[by_length[k]] = -1;
    for (int k = fat - 1; k >= 0; k--) {
        const int j = by_length[k], parent = tree->parent[j];
        if (parent >= 0) {
            sibling[j] = child[parent];
            child[parent] = j;
        }
    }
    for (int k = 0; k < fat && tree->count[by_length[k]] == 0; k++)
        for (int j = by_length[k]; j >= 0;) {
            const int next = child[j];
            if (next >= 0)
                child[j] = sibling[next];
            else
                *out++ = j;
            j = next >= 0 ? next : tree->parent[j];
        }
}

/* Renumbers the tree so that its column sequence[k] becomes column k. work has 4 n entries. */
static void renumber(int n, const int *sequence, int *work, struct elimination *tree)
{
    int *renamed = work, *order = work + n, *parent = order + n, *count = parent + n;
    for (int k = 0; k < n; k++)
        renamed[sequence[k]] = k;
    for (int k = 0; k < n; k++) {
        const int j = sequence[k];
        order[k] = tree->order[j];
        parent[k] = tree->parent[j] < 0 ? -1 : renamed[tree->parent[j]];
        count[k] = tree->count[j];
        tree->place[order[k]] = k;
    }
    *tree = (struct elimination){order, tree->place, parent, count, tree->flops};
}

/* Whether column j may join the supernode of the columns first .. j - 1, which have entries
 * nonzeros. Narrow panels take many stored zeros, because their cost is mostly overhead. */
static bool joins(const struct elimination *tree, int first, int j, double entries)
{
    const int width = j - first + 1, parent = tree->parent[j];
    if (tree->parent[j - 1] != j) /* siblings with all of their parent's rows are alike */
        return width <= SIBLING_WIDTH && parent >= 0 && tree->parent[j - 1] == parent &&
               tree->count[j] == tree->count[parent] + 1 && tree->count[j - 1] == tree->count[j];
    const double stored = width * (tree->count[j] + (width + 1) / 2.0);
    const double zeros = 1 - (entries + tree->count[j] + 1) / stored;
    return width <= PANEL_MAX_WIDTH && zeros <= (width <= 4    ? 0.6
                                                 : width <= 16 ? 0.3
                                                 : width <= 48 ? 0.12
                                                               : 0.04);
}

static int find_tail(int n, const struct elimination *tree, int thin)
{
    int tail = n;
    while (tail > thin && tree->count[tail - 1] == n - tail)
        tail--;
    return tail;
}

/* Small subtrees that each have a good share of the tail's rows, as in a factor model, would update
 * it entry by entry. If a panel's worth of them starts at first, this pads them to all its rows and
 * returns their width. */
static int pad_to_tail(int n, int tail, int first, struct elimination *tree)
{
    const int limit = smaller_int(tail, first + 2 * SIBLING_WIDTH);
    int top = first; /* the highest of their parents before the tail */
    for (int j = first; j < limit && tree->count[j] >= PADDED_FROM * (n - tail); j++) {
        top = tree->parent[j] < tail ? larger_int(tree->parent[j], top) : top;
        if (j - first + 1 >= SIBLING_WIDTH && top <= j && tree->parent[j] >= tail) {
            tree->parent[j] = tail;
            tree->count[j] = n - tail;
            return j - first + 1;
        }
    }
    return 0;
}

static void merge_columns(int n, struct elimination *tree, struct nodes *nodes)
{
    nodes->count = 0;
    for (int j = 0; j < n;) {
        const int first = nodes->first[nodes->count++] = j;
        const int padded = j < nodes->thin ? 0 : pad_to_tail(n, nodes->tail, j, tree);
        double entries = tree->count[j] + 1;
        j += larger_int(padded, 1);
        while (first >= nodes->thin && !padded && j < n && joins(tree, first, j, entries))
            entries += tree->count[j++] + 1;
    }
    nodes->first[nodes->count] = n;
}

enum error_code supernodes_find(int n, struct elimination *tree, struct arena *arena,
                                struct nodes *nodes)
{
    int *level = ARENA_ZEROED(arena, int, n);
    int *sequence = ARENA_NEW(arena, int, n);
    int *work = ARENA_NEW(arena, int, 4 * (size_t)n + 1);
    nodes->first = ARENA_NEW(arena, int, (size_t)n + 1);
    TRY(arena_status(arena));
    const int levels = find_levels(n, tree, level);
    int *by_length = work, *thin = work + n, *spare = thin + n, fat = 0;
    for (int j = 0; j < n; j++)
        sequence[j] = j;
    sort_by(n, sequence, tree->count, n, spare, by_length);
    nodes->thin = 0;
    for (int k = 0; k < n; k++) {
        const int j = by_length[k];
        if (level[j] == FAT)
            by_length[fat++] = j;
        else
            thin[nodes->thin++] = j;
    }
    sort_by(nodes->thin, thin, level, levels, spare, sequence);
    postorder(n, tree, fat, by_length, spare, sequence + nodes->thin);
    renumber(n, sequence, work, tree);
    nodes->tail = find_tail(n, tree, nodes->thin);
    merge_columns(n, tree, nodes);
    return ERR_NONE;
}
