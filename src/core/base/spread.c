#include "core/base/spread.h"

#include "core/base/parallel.h"

struct spreading {
    const struct task *task;
    int count;
    task_piece *piece;
    void *context;
    struct arena *kept; /* one for each lane */
    atomic_int failure;
};

static void run_piece(void *context, int index, int lane)
{
    struct spreading *job = context;
    if (job->failure != ERR_NONE)
        return;
    struct arena scratch = arena_child(&job->kept[lane]);
    struct task task = task_in(job->task, &scratch);
    task.report = job->count > 1 ? NULL : task.report;
    const enum error_code code = job->piece(job->context, index, &task, &job->kept[lane]);
    arena_free(&scratch);
    if (code != ERR_NONE)
        job->failure = (int)code;
    else if (lane == 0 && job->count > 1)
        task_report(job->task, (struct progress){.iteration = index + 1});
}

enum error_code spread_pieces(const struct task *task, int count, double work, task_piece *piece,
                              void *context)
{
    const int lanes = parallel_lanes(task);
    struct spreading job = {
        task, count, piece, context, ARENA_NEW(task->arena, struct arena, lanes), ERR_NONE};
    TRY(arena_status(task->arena));
    for (int lane = 0; lane < lanes; lane++)
        job.kept[lane] = arena_child(task->arena);
    parallel_for(task, count, work, run_piece, &job);
    for (int lane = 0; lane < lanes; lane++)
        arena_adopt(&job.kept[lane]);
    return (enum error_code)job.failure;
}
