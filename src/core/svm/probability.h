/* From decision values to the probabilities of classes. */
#pragma once

/* P(positive | f) = 1 / (1 + exp(a f + b)) */
struct sigmoid {
    double a, b;
};

double sigmoid_at(struct sigmoid sigmoid, double f);

/* Platt's fit, by the Newton method of Lin, Lin and Weng (2007). The first positives of the values
 * are those of positive rows. */
struct sigmoid sigmoid_fit(int count, int positives, const double *values, const double *weights);

/* The second method of Wu, Lin and Weng (2004). pairwise has P(i | i or j) for each pair in order,
 * and work has room for classes squared. */
void couple_pairwise(int classes, const double *pairwise, double *work, double *probabilities);
