// Exact distribution functions, P(X <= x), from Boost.Math. Its headers are slow to compile.
// A real x is a long double so that it can lie halfway between two f64.
#pragma once

namespace exact {

double normal(long double z);
double truncated_normal(long double z, double low, double high);
double gamma(long double x, double shape);
double beta(long double x, double a, double b);
double poisson(double k, double rate);
double binomial(double k, double trials, double p);

// P(X = k).
double poisson_mass(double k, double rate);
double binomial_mass(double k, double trials, double p);

double normal_quantile(double p);
double chi_squared_tail(double statistic, double degrees);

}  // namespace exact
