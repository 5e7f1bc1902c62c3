// catenc-mpi against `catenc run`, on this machine alone.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

// `ranks N ARGUMENTS` runs a job on shared memory and loopback, whoever the user is and however few
// the cores. Each MPI rejects some of another's flags, so this is said in variables: those of Open
// MPI 4, Open MPI 5 and MPICH. When a signal ends a rank, Open MPI's status is 128 more than its
// number. MPICH's is the number itself, and it says so on the standard output.
Finished with_mpi(const Shell& shell, const std::string& script) {
  return shell(R"(
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TMPDIR=$PWD
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_rmaps_base_oversubscribe=1
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm FI_PROVIDER=shm
    launch() { )" CATENC_MPIEXEC R"( --bind-to none "$@"; }
    ranks() { launch -n "$1" "$BUILD/catenc-mpi" "${@:2}"; }
  )" + script);
}

TEST_CASE("1, 2, 3 and 5 ranks print the bits and the counter that catenc run does") {
  // 50001 paths are 13 chunks, the last of them short.
  const std::string example = GENERATE("pi.ctn points", "european.ctn paths",
                                       "asian.ctn steps=7 paths", "heston.ctn steps=5 paths");
  const auto [ranks, paths] = GENERATE(table<std::string, std::string>(
      {{"1", "50001"}, {"2", "50001"}, {"3", "50001"}, {"5", "50001"}, {"5", "3"}}));
  const std::string call =
      " $SOURCE/examples/" + example + "=" + paths + " --seed 7 --counter 11 --repeat 2 --json";
  CAPTURE(ranks, call);
  const Shell shell;
  const Finished expected = shell("catenc run" + call);
  REQUIRE(occurrences("\"counter\":", expected.out) == 2);
  const Finished run = with_mpi(shell, "ranks " + ranks + call);
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK(run.out == expected.out);
}

TEST_CASE("rank 0 alone reads the program, picks the seed, and writes the files") {
  const Shell shell;
  write_file(shell.path("p.ctn"), "mean(randn(20000, 3), axis=0)");
  const Finished run = with_mpi(shell, R"(
    ranks 3 run - --seed random --generator philox --state shared -o shared.npy <p.ctn 2>said
    cat said; seed=$(grep -o -- '--seed [0-9]*' said)
    catenc p.ctn $seed --generator philox --state alone -o alone.npy
    cmp shared.npy alone.npy && cmp shared alone &&
    diff <(ranks 2 p.ctn --state shared --json) <(catenc p.ctn --state alone --json))");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(occurrences("using --seed", run.out) == 1);
}

TEST_CASE("a signal to any one rank ends an estimate, which gives the calls that were finished") {
  const std::string victim = GENERATE("0", "2");
  // The remark on the time that this would take shows that 16 calls are over.
  const Finished run = with_mpi(Shell(), R"sh(
    call=(-e 'mean(randn(50001))' --json --estimate)
    launch -n 3 bash -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK$PMI_RANK; exec "$@"' - \
      "$BUILD/catenc-mpi" "${call[@]}" 1e-9 --repeat 1e15 >line 2>said &
    until grep -q remark said; do kill -0 $! || exit 1; sleep 0.01; done
    kill $(cat pid)sh" + victim + R"sh()
    wait $!; echo $(($? % 128)); cat said >&2
    catenc "${call[@]}" --repeat $(grep -oP '"calls":\K\d+' line) | cmp - <(grep '^{' line))sh");
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK(run.out == "15\n");
}

TEST_CASE("a job does not write its result over its program") {
  const Shell shell;
  write_file(shell.path("p.ctn"), "mean(rand(20000))");
  const Finished run = with_mpi(shell, "ln -s p.ctn out.csv; ranks 2 p.ctn -o out.csv");
  CHECK(run.status == 2);
  CHECK(occurrences("would replace the program", run.err) == 1);
  CHECK(read_file(shell.path("p.ctn")) == "mean(rand(20000))");
}

TEST_CASE("an error is reported once, with the status that catenc gives it") {
  const auto [call, status, message] = GENERATE(table<std::string, int, std::string>({
      {"$SOURCE/examples/bootstrap.ctn", 1, "cannot be sharded: a sort, a quantile"},
      {"-e 'mean(poisson(45000.0 - arange(n)))' n=50000", 1, "<text>:1:6: error:"},
      {"--frobnicate", 2, "Try 'catenc-mpi --help'"},
  }));
  const Shell shell;
  const Finished run = with_mpi(shell, "ranks 3 --state s " + call + "; k=$?; ls s; exit $k");
  CAPTURE(call, run.err);
  CHECK(run.status == status);
  CHECK(occurrences(message, run.err) == 1);
  CHECK(run.out.empty());
}

TEST_CASE("a rank that lacks an argument's file, or has another, fails the job") {
  const Shell shell;
  const std::string job = R"sh(
    call=("$BUILD/catenc-mpi" -e 'mean(x[randint(0, 9, 9000)])' x=x.npy)
    launch -n 2 bash -c '((OMPI_COMM_WORLD_RANK + PMI_RANK)) && cd elsewhere; exec "$@"' - \
      "${call[@]}")sh";
  shell("mkdir elsewhere; catenc -e 'rand(9)' -o x.npy");
  const Finished missing = with_mpi(shell, job);
  CHECK(missing.status == 1);
  CHECK_THAT(missing.err, has("on rank 1: ") && has("x.npy"));

  shell("catenc -e 'rand(9)' --seed 1 -o elsewhere/x.npy");
  const Finished other = with_mpi(shell, job);
  CHECK(other.status == 1);
  CHECK_THAT(other.err, has("shard 1 was given other arguments"));
}

TEST_CASE("a rank that dies ends the job with an error, and the state file is unchanged") {
  const std::string victim = GENERATE("0", "2");
  const Shell shell;
  shell("catenc -e 'rand(9)' --state s");
  const std::string before = read_file(shell.path("s"));
  // Rank 0 prints its blueprint once every rank has started and the state has been read.
  const Finished run = with_mpi(shell, R"sh(
    JIT_DEBUG=2 launch -n 3 bash -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK$PMI_RANK; exec "$@"' - \
      "$BUILD/catenc-mpi" -e 'mean(randn(n))' n=1e13 --state s -o out.npy 2>said &
    until grep -q Lowering said; do kill -0 $! || exit 0; sleep 0.01; done
    sleep 0.2; kill -9 $(cat pid)sh" + victim +
                                           R"sh()
    wait $!; status=$?; cat said >&2; exit $status)sh");
  CAPTURE(run.err);
  CHECK(run.status % 128 == 9);
  CHECK(shell("ls out.npy").out.empty());
  CHECK(read_file(shell.path("s")) == before);
}

}  // namespace
}  // namespace catenc::test
