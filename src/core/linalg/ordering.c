#include "core/linalg/ordering.h"

#include "core/base/simd.h"
#include "core/linalg/dissection.h"

#include <amd.h>
#include <math.h>
#include <string.h>

/* Nested dissection takes about as long as this many factorisation flops for each edge. */
static const double DISSECTION_FLOPS_PER_EDGE = 2e4;

static enum error_code elimination_allocate(int n, struct arena *arena, struct elimination *out)
{
    *out = (struct elimination){ARENA_NEW(arena, int, n), ARENA_NEW(arena, int, n),
                                ARENA_NEW(arena, int, n), ARENA_NEW(arena, int, n), 0};
    return arena_status(arena);
}

/* Row k of the factor is the union of the tree paths that lead up to k from the row's entries in
 * the matrix (Liu, 1986). */
static void count_columns(const struct matrix *graph, int *visited, struct elimination *tree)
{
    int *restrict parent = tree->parent, *restrict count = tree->count;
    for (int k = 0; k < graph->rows; k++) {
        const int *entry = graph->index + graph->start[tree->order[k]];
        const int *const end = graph->index + graph->start[tree->order[k] + 1];
        parent[k] = -1;
        count[k] = 0;
        visited[k] = k;
        for (; entry < end; entry++)
            for (int j = tree->place[*entry]; j < k && visited[j] != k; j = parent[j]) {
                parent[j] = parent[j] < 0 ? k : parent[j];
                count[j]++;
                visited[j] = k;
            }
    }
    tree->flops = 0;
    for (int k = 0; k < graph->rows; k++)
        tree->flops += (double)count[k] * count[k];
}

/* AMD rescans a vertex's list whenever a neighbour is eliminated, so it sets aside those of more
 * than some multiple of sqrt(n) neighbours and puts them last. This is the smallest multiple for
 * which that saves more in ordering than a dense block of those vertices can cost in flops. */
static double crowding_multiple(const struct matrix *graph, int factorisations)
{
    const double flops_per_rescan = 30, root = sqrt(graph->rows);
    for (int multiple = 1; multiple < AMD_DEFAULT_DENSE; multiple *= 2) {
        double crowded = 0, rescans = 0;
        for (int i = 0; i < graph->rows; i++) {
            const double degree = graph->start[i + 1] - graph->start[i];
            const bool aside = degree > larger(multiple * root, 16);
            crowded += aside;
            rescans += aside ? degree * degree : 0;
        }
        if (factorisations * crowded * crowded * crowded / 3 <= flops_per_rescan * rescans)
            return multiple;
    }
    return AMD_DEFAULT_DENSE;
}

/* amd_2 is the entry that takes the caller's workspace and skips forming A + A'. */
static enum error_code minimum_degree(const struct matrix *graph, int factorisations,
                                      struct arena *scratch, struct elimination *out)
{
    const size_t n = graph->rows, edges = matrix_stored(graph), room = edges + edges / 2 + 2 * n;
    int *lists = ARENA_NEW(scratch, int, int_count(room));
    int *work = ARENA_NEW(scratch, int, 7 * n);
    TRY(arena_status(scratch));
    double control[AMD_CONTROL], info[AMD_INFO];
    amd_defaults(control);
    control[AMD_DENSE] = crowding_multiple(graph, factorisations);
    int *start = work, *length = work + n;
    memcpy(lists, graph->index, edges * sizeof *lists);
    for (size_t i = 0; i < n; i++) {
        start[i] = graph->start[i];
        length[i] = graph->start[i + 1] - graph->start[i];
    }
    amd_2((int)n, start, lists, length, (int)room, (int)edges, work + 2 * n, out->place, out->order,
          work + 3 * n, work + 4 * n, work + 5 * n, work + 6 * n, control, info);
    out->flops = 2 * info[AMD_NMULTSUBS_LDL];
    return ERR_NONE;
}

enum error_code ordering_choose(const struct matrix *graph, struct ordering_request request,
                                const struct task *task, struct elimination *best)
{
    const int n = graph->rows;
    int *visited = ARENA_NEW(task->arena, int, n);
    TRY(elimination_allocate(n, task->arena, best));
    for (int k = 0; k < n && request.order; k++)
        best->place[best->order[k] = request.order[k]] = k;
    if (!request.order)
        TRY(minimum_degree(graph, request.factorisations, task->arena, best));
    /* Dissection tends to save a third of the flops or more. */
    const double cost = DISSECTION_FLOPS_PER_EDGE * ((double)matrix_stored(graph) + n);
    if (best->flops * request.factorisations / 3 > cost) {
        struct elimination rival;
        TRY(task_poll(task));
        TRY(elimination_allocate(n, task->arena, &rival));
        if (dissection_order(graph, rival.order, rival.place)) {
            count_columns(graph, visited, &rival);
            if (rival.flops < best->flops) {
                *best = rival;
                return ERR_NONE;
            }
        }
    }
    count_columns(graph, visited, best);
    return ERR_NONE;
}
