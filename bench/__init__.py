"""The benchmarks: catenc-bench, in C++, and the comparison in compare/."""
