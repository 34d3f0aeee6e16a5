#include "core/svm/selection.h"

#include "core/base/simd.h"

#include <math.h>
#include <stdint.h>

enum { LEAST_FRESH = 512 }; /* violators added to a set, if there are as many */
static const double WORTH_SHRINKING = 0.85;

struct candidate {
    float urgency;
    int place; /* among the active variables */
};

/* Active variables are numbered through the active points, and for a regression once more. */
struct variable {
    int t, group;
    double wanted;
    bool can_rise, can_fall;
};

static int active_variables(const struct dual *dual, const struct active *active)
{
    return dual->size > dual->points ? 2 * active->count : active->count;
}

INLINED struct variable variable_at(const struct dual *dual, const struct active *active,
                                    const double *beta, int place)
{
    const bool second = place >= active->count;
    const int a = second ? place - active->count : place,
              t = active->points[a] + (second ? dual->points : 0);
    const bool can_rise = beta[t] < dual->upper[t];
    const bool can_fall = beta[t] > dual->lower[t];
    return (struct variable){t, dual_group(dual, t), -(active->f[a] + dual->cost[t]), can_rise,
                             can_fall};
}

enum error_code selector_create(const struct dual *dual, int capacity, struct arena *arena,
                                struct selector *selector)
{
    *selector = (struct selector){
        .dual = dual,
        .capacity = capacity,
        .round = 1,
        .chosen_in = ARENA_ZEROED(arena, int, dual->size),
        .candidates = ARENA_NEW(arena, struct candidate, (size_t)dual->size + 1),
        .variables = ARENA_NEW(arena, int, capacity),
        .wanted = ARENA_NEW(arena, double, capacity),
    };
    return arena_status(arena);
}

struct extremes find_extremes(const struct dual *dual, const struct active *active,
                              const double *beta)
{
    static const double penalty[2] = {INFINITY, 0};
    struct extremes e = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}, 0};
    for (int place = 0, end = active_variables(dual, active); place < end; place++) {
        const struct variable v = variable_at(dual, active, beta, place);
        if (v.wanted - penalty[v.can_rise] > e.highest[v.group])
            e.highest[v.group] = v.wanted;
        if (v.wanted + penalty[v.can_fall] < e.lowest[v.group])
            e.lowest[v.group] = v.wanted;
    }
    e.violation = larger(larger(e.highest[0] - e.lowest[0], e.highest[1] - e.lowest[1]), 0);
    return e;
}

/* Hoare's selection: the wanted most urgent candidates come first. */
static void most_urgent_first(struct candidate *c, int count, int wanted)
{
    for (int low = 0, high = count - 1; low < high && wanted > 0 && wanted < count;) {
        const float pivot = c[low + (high - low) / 2].urgency;
        int i = low, j = high;
        while (i <= j) {
            while (c[i].urgency > pivot)
                i++;
            while (c[j].urgency < pivot)
                j--;
            if (i <= j) {
                const struct candidate swapped = c[i];
                c[i++] = c[j];
                c[j--] = swapped;
            }
        }
        low = wanted - 1 >= i ? i : wanted - 1 > j ? high : low;
        high = wanted - 1 <= j ? j : high;
    }
}

static void choose(struct selector *s, struct variable v, const struct extremes *e)
{
    const double level = (e->highest[v.group] + e->lowest[v.group]) / 2;
    s->chosen_in[v.t] = s->round;
    s->variables[s->count] = v.t;
    s->wanted[s->count++] = v.wanted - (isfinite(level) ? level : 0);
}

/* Spreads equal urgencies over the data, which is often sorted. */
static float jitter(int t, int round)
{
    return 1 + 1e-14F * (float)(((uint32_t)t + 77777U * (uint32_t)round) * 2654435761U);
}

enum pick { PICK_FREE, PICK_RISERS, PICK_FALLERS };

static void choose_most_urgent(struct selector *s, const struct active *active, const double *beta,
                               const struct extremes *e, enum pick pick, int group, int most)
{
    int count = 0;
    for (int place = 0, end = active_variables(s->dual, active); place < end; place++) {
        const struct variable v = variable_at(s->dual, active, beta, place);
        const int last = s->chosen_in[v.t];
        const double urgency = pick == PICK_FREE     ? 1
                               : pick == PICK_RISERS ? v.wanted - e->lowest[group]
                                                     : e->highest[group] - v.wanted;
        const bool fits = pick == PICK_FREE ? v.can_rise & v.can_fall & (last == s->round - 1)
                                            : (pick == PICK_RISERS ? v.can_rise : v.can_fall) &
                                                  (v.group == group) & (last != s->round);
        s->candidates[count] = (struct candidate){(float)urgency * jitter(v.t, s->round), place};
        count += fits & (urgency > 0);
    }
    most_urgent_first(s->candidates, count, most);
    for (int k = 0; k < smaller_int(count, most); k++)
        choose(s, variable_at(s->dual, active, beta, s->candidates[k].place), e);
}

void select_working_set(struct selector *s, const struct active *active, const double *beta,
                        const struct extremes *extremes)
{
    const int all = active_variables(s->dual, active);
    s->round++;
    s->count = 0;
    s->is_everything = all <= s->capacity;
    for (int place = 0; place < all && s->is_everything; place++)
        choose(s, variable_at(s->dual, active, beta, place), extremes);
    if (s->is_everything)
        return;
    choose_most_urgent(s, active, beta, extremes, PICK_FREE, 0, s->capacity / 2);
    const int fresh = smaller_int(s->capacity - s->count, larger_int(LEAST_FRESH, s->count));
    for (int group = 0; group < s->dual->groups; group++)
        for (enum pick pick = PICK_RISERS; pick <= PICK_FALLERS; pick++)
            choose_most_urgent(s, active, beta, extremes, pick, group,
                               fresh / (2 * s->dual->groups));
}

static bool is_needed(const struct dual *dual, const struct active *active, const double *beta,
                      const struct extremes *e, int a)
{
    bool needed = false;
    for (int place = a; place < active_variables(dual, active); place += active->count) {
        const struct variable v = variable_at(dual, active, beta, place);
        needed |= (v.can_rise & (v.wanted >= e->lowest[v.group])) |
                  (v.can_fall & (v.wanted <= e->highest[v.group]));
    }
    return needed;
}

bool shrink_active(const struct dual *dual, struct active *active, const double *beta,
                   const struct extremes *extremes)
{
    int kept = 0;
    for (int a = 0; a < active->count; a++)
        kept += is_needed(dual, active, beta, extremes, a);
    if (kept > WORTH_SHRINKING * active->count)
        return false;
    kept = 0;
    for (int a = 0; a < active->count; a++) {
        const bool needed = is_needed(dual, active, beta, extremes, a);
        active->points[kept] = active->points[a];
        active->rows[kept] = active->rows[a];
        active->f[kept] = active->f[a];
        kept += needed;
    }
    active->count = kept;
    return true;
}
