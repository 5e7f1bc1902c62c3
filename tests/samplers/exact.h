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

double student(long double x, double df);
double noncentral_chi_squared(long double x, double df, double nonc);
double noncentral_f(long double x, double dfnum, double dfden, double nonc);
double wald(long double x, double mean, double scale);
double von_mises(long double x, double mu, double kappa);  // from -pi
double negative_binomial(double k, double successes, double p);
double hypergeometric(double k, double good, double bad, double sample);
double logseries(double k, double p);
double zipf(double k, double a);  // given that it is below 2^63

// P(X = k).
double poisson_mass(double k, double rate);
double binomial_mass(double k, double trials, double p);
double hypergeometric_mass(double k, double good, double bad, double sample);

double normal_quantile(double p);
double chi_squared_tail(double statistic, double degrees);

}  // namespace exact
