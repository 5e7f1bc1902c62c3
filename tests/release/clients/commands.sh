# shellcheck shell=bash
# A user's script, written against release 0.1.0. It uses every command and flag of `catenc`. If it
# stops working, mend the command and not this file.
set -euo pipefail

run() {
  echo "\$ catenc $*"
  catenc "$@"
}

# For what a command is free to word anew: listings, help and timings.
prints() {
  local output
  output=$(catenc "$@")
  echo "catenc $*: ${output:+prints something}"
}

fails() {
  local status=0
  catenc "$@" 2>/dev/null || status=$?
  echo "catenc $*: status $status"
}

[[ $(uname -m) == x86_64 ]] && baseline=x86-64 || baseline=generic

# Programs and values
echo 'def main(x, n=3, s=2.0): return s * rand(n) + sum(x)' >noise.ctn
run noise.ctn 'x=[1, 2]' n=4 s=0.5
run run x=1 noise.ctn
run - n=2 <<<'bits(n)'
run -e 'a, b, c, d, e, f, g' a=3 b=1_000 c=0xFF d=-0.5 e=1e8 f=inf g=True --json
run -e '{"a": a, "b": b, "c": c}' 'a=[[0.5], [2]]' 'b=[1, 2]' 'c=[True, False]'
run -e 'arange(2000), f16(rand(2, 2)), array([nan, -inf])'
echo '{ for (int i=0;(i<N);i+=1) { o[i] = (i*0.5); } }' >halves.blueprint
run halves.blueprint N=3
run emit stablehlo -e 'bits(3) + sum(x)' 'x=[1, 2]' -o exported.mlir
run exported.mlir 'arg0=[42, 0]' 'arg1=[1, 2]'

# The generator
run -e 'bits(3)' --seed 0xFFFFFFFFFFFFFFFF --counter 4294967295 --generator threefry --json
run -e 'bits(3)' --seed=42 --generator philox --repeat 2 --json
prints -e 'bits(3)' --seed random
run -e 'bits(3)' --seed 42 --counter 7 --state draws.state
run -e 'bits(3)' --state draws.state --json

# Ways to compile and run
shift='u32(f32(bits(5)) * 2**-3)'
for backend in llvm c interp cuda; do run -e "$shift" --backend $backend; done
run -e "$shift" --const-seed --no-fold --threads 2 --cpu native
catenc -e "$shift" --cpu $baseline
run -e "$shift" --float-shifts exact
run -e "$shift" --float-shifts intent
CATENC_THREADS=1 CATENC_CACHE=0 NO_COLOR=1 JIT_DEBUG=5 run -e "$shift" 2>debug.txt
[[ -s debug.txt ]]

# Output
run -e 'randn(500)' --hist
run -e 'rand(2, 3), rand(3) < 0.5, bf16(rand(2)), randn(2, 2)' -o a.npy -o b.csv -o c.npy -o d.csv
cksum a.npy c.npy
cat b.csv d.csv
run -e 'a, c' a=a.npy c=c.npy --json
run -e 'array([nan, inf, -inf])' --json

# emit
for stage in graph folded dot blueprint c llvm asm ptx stablehlo; do
  prints emit $stage noise.ctn x=1
done
prints emit asm -e 'rand(9)' --cpu haswell --const-seed --no-fold --float-shifts exact --seed 1 --counter 2
run emit c noise.ctn 'x=[0.5, 2]' --generator philox -o noise.c
cat >caller.c <<'END'
#include <stdio.h>
#include "noise.h"
int main(void) {
  const float x[] = {1, 2, 3};
  const int64_t shape[] = {3};
  uint64_t counter = 5;
  struct noise_run_results results = {0};
  const int status = noise_run(42, &counter, x, shape, 2, 0.5, &results);
  printf("%d %d %d %a '%s'\n", status, (int)counter, (int)results.out0.shape[0],
         results.out0.data[1], results.error);
}
END
"${CC:-cc}" -std=c11 -Werror=incompatible-pointer-types caller.c noise.c -lm -o caller
./caller
grep -om1 catenc_run <<<"$(catenc emit c -e 'rand(2)')"

# The other commands
prints bench noise.ctn x=1 --repeat 2
figures=$(catenc bench -e 'bits(8)' --json --repeat 3 --seed 1 --counter 2 --generator philox \
  --backend llvm --threads 1 --cpu native --const-seed --no-fold --float-shifts exact)
for key in compile_seconds median_seconds best_seconds; do grep -o "\"$key\":" <<<"$figures"; done
for key in calls threads words; do grep -o "\"$key\":[0-9]*" <<<"$figures"; done
catenc stream --bytes 1000 | cksum
catenc stream --bytes 1001 --siblings 3 --seed 1 --counter 2 --generator philox \
  --backend llvm --threads 2 --cpu native | cksum
prints rules
prints rules --smt
prints info
prints info --cpu haswell
CATENC_CACHE_DIR=$PWD/cleared catenc cache clear >/dev/null
prints --version
prints --help
prints -h
prints run --help

# Exit statuses
fails -e 'assert rand() > 1'
fails missing.ctn
fails -e 'rand()' --threads
