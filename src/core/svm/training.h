/* A checked problem, with its rows weighted and grouped, and its samples ready for the kernel. */
#pragma once

#include "core/svm/dual.h"
#include "core/svm/scaling.h"

/* Without classes there is one group of rows, and one pair, which has only a first member. */
struct training {
    struct svm_problem problem; /* with gamma and nu filled in */
    const double *weights;      /* of each row, its class's included */
    int class_count;
    const int *classes;     /* the problem's number of each class that has weight */
    const int *class_start; /* into rows */
    int count;
    int *rows; /* those with weight, by class */
    struct scaling scaling;
    struct matrix scaled;
    struct samples samples;
};

struct pair {
    int first, second;
};

enum error_code training_create(const struct svm_problem *problem, const struct task *task,
                                struct training *training);

/* Sets scaling, scaled and samples anew, with the scaling fitted to some of the rows. */
enum error_code training_samples(int count, const int *rows, struct arena *arena,
                                 struct training *training);

/* The summed weight of rows[first .. end). */
double training_weight(const struct training *training, int first, int end);

static inline int pair_count(int class_count)
{
    return class_count > 1 ? class_count * (class_count - 1) / 2 : 1;
}

/* Pairs run (0, 1), (0, 2), ..., (1, 2), ... */
struct pair pair_at(int class_count, int index);

/* Divides the rows among folds at random, each class as evenly as it can. By row of X. */
enum error_code training_folds(const struct training *training, int folds, struct arena *arena,
                               int **fold_of);

/* The rows of a pair, without those in one fold if fold_of is not NULL. */
enum error_code training_subset(const struct training *training, struct pair pair,
                                const int *fold_of, int held_out, struct arena *arena,
                                struct subset *subset);

/* About how many kernel values a fit of every pair takes. */
double training_values_needed(const struct training *training);
