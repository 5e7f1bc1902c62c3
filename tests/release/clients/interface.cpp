// A user's program, written against release 0.1.0. It uses all of that release's C++ interface, and
// prints what it gets. If it stops compiling, mend the library and not this file.
#include <catenc/catenc.h>

#include <fstream>
#include <iostream>
#include <limits>

namespace ct = catenc;
using ct::Array;
using ct::DType;
using ct::Tensor;
using ct::Tensors;

namespace {

// The type, the shape and an FNV-1a hash of the elements.
void show(const std::string& label, const Array& array) {
  constexpr int kBytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  const int type = static_cast<int>(array.dtype());
  const Array flat = array.copy();
  std::uint64_t hash = 0xCBF29CE484222325;
  for (std::int64_t k = 0; k < flat.size() * kBytes[type]; ++k) {
    hash = (hash ^ std::to_integer<std::uint64_t>(flat.bytes()[k])) * 0x100000001B3;
  }
  std::cout << label << ": type " << type << " [";
  for (const std::int64_t extent : array.shape()) std::cout << ' ' << extent;
  std::cout << " ] " << std::hex << hash << std::dec << '\n';
}

void show(const std::string& label, const ct::Results& results) {
  for (const std::string& name : results.names()) show(label + name, results[name]);
}

template <class... Values>
void print(const char* label, const Values&... values) {
  std::cout << label << ':';
  ((std::cout << ' ' << values), ...);
  std::cout << '\n';
}

// Traces `body(out, x, i)`, where x is 3 by 4 of f32 and i is 3 by 4 of i32 in [0, 4), and shows
// what it adds to `out`. The interpreter gives the same bits as the JIT, and starts sooner.
template <class Body>
void trace(Body body) {
  const auto program = ct::jit(
      [&](Tensor x, Tensor i) {
        ct::NamedTensors out;
        body(out, x, i);
        return out;
      },
      {.backend = ct::Backend::Interpreter});
  const std::vector<float> x{.5, .25, .9, .1, .7, .3, .35, .8, .15, .6, .45, .05};
  const std::vector<int> i{2, 0, 1, 3, 3, 3, 0, 1, 1, 2, 0, 2};
  ct::Generator generator(42);
  show("", program(generator, Array::of(x, {3, 4}), Array::of(i, {3, 4})));
  print("counter", generator.counter());
}

#define ADD(...) out.emplace_back(#__VA_ARGS__, __VA_ARGS__)

void making(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ADD(ct::array({1, 2, 3}));
  ADD(ct::array({x[0], x[1]}, DType::F64));
  ADD(ct::copy(x));
  ADD(ct::full({2, 3}, 1.5));
  ADD(ct::full(2, 7U, DType::U8));
  ADD(ct::zeros(x.shape()));
  ADD(ct::zeros(x.size(), DType::I16));
  ADD(ct::ones(ct::Shape(Tensors{2, x.ndim()})));
  ADD(ct::ones(ct::Shape(), i.dtype()));
  ADD(ct::empty(2));
  ADD(ct::empty(2, DType::BF16));
  ADD(ct::full_like(x, true));
  ADD(ct::full_like(x, 2, DType::U16));
  ADD(ct::zeros_like(i));
  ADD(ct::zeros_like(i, DType::F16));
  ADD(ct::ones_like(i));
  ADD(ct::ones_like(i, DType::Bool));
  ADD(ct::empty_like(i));
  ADD(ct::empty_like(i, DType::U64));
  ADD(ct::arange(5));
  ADD(ct::arange(5, DType::I8));
  ADD(ct::arange(2, 5));
  ADD(ct::arange(9, 2, -3, DType::I64));
  ADD(ct::linspace(0, 1));
  ADD(ct::linspace(0, 1, 7, false, DType::F64));
  ADD(ct::astype(x, DType::F16));
  ADD(ct::bitcast(x, DType::U32));
}

void elementwise(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ADD(ct::stack({+x, -x, x + i, x - 2, x * 0.1F, 1 / x, x % 0.2}));
  ADD(ct::stack({~i, i & 2, i | 4, i ^ 1, i << 3, 64 >> i}));
  ADD(ct::stack({!i, i == 1, i != 1, i >= 2, i > 2, i <= 2, i < 2}));
  Tensor y;
  y = ct::copy(x);
  ADD(((((y += 1) -= x) *= 7) /= x) %= 3);
  Tensor j = ct::copy(i);
  ADD(((((j <<= 4) |= 5) &= 0x2D) ^= i) >>= 1);
  ADD(ct::floor_divide(-i, 2));
  ADD(ct::pow(x, 1.7));
  ADD(ct::rotl(i, 31));
  ADD(ct::where(i > 1, x, 0));
  ADD(ct::minimum(x, 0.4));
  ADD(ct::maximum(x, 0.4));
  ADD(ct::clip(x, 0.2, 0.6));
  ADD(ct::fma(x, x, 0.1));
  ADD(ct::abs(x - 0.5));
  ADD(ct::sign(x - 0.5));
  ADD(ct::floor(5 * x));
  ADD(ct::ceil(5 * x));
  ADD(ct::round(5 * x));
  ADD(ct::sqrt(x));
  ADD(ct::rsqrt(x));
  ADD(ct::exp(x));
  ADD(ct::expm1(x));
  ADD(ct::log(x));
  ADD(ct::log1p(x));
  ADD(ct::sin(x));
  ADD(ct::cos(x));
  ADD(ct::tanh(x));
  ADD(ct::erf(x));
  ADD(ct::erfinv(x));
  ADD(ct::isnan(ct::log(x - 0.4)));
  ADD(ct::isfinite(x / i));
}

void shapes(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ADD(x[1][-1]);
  ADD(x[{ct::Slice{1}, ct::Slice{.stop = 0, .step = -2}}]);
  ADD((x + 1)[{ct::NewAxis{}, ct::Ellipsis{}, i[0]}]);
  const Tensor y = ct::copy(x);
  y.set({1, ct::Slice{1, -1}}, 9);
  ADD(y);
  ADD(ct::reshape(x, {2, -1}));
  ADD(ct::permute(x, {1, 0}));
  ADD(ct::transpose(x));
  ADD(ct::broadcast_to(x, {2, 3, 4}));
  ADD(ct::flip(x));
  ADD(ct::flip(x, 1));
  ADD(ct::roll(x, 1));
  ADD(ct::roll(x, 1, 1));
  ADD(ct::roll(x, 1, std::optional<int>(0)));
  ADD(ct::roll(x, 1, std::nullopt));
  ADD(ct::roll(x, 1, {}));
  ADD(ct::concatenate({x, y}));
  ADD(ct::concatenate({x, y}, 1));
  ADD(ct::concatenate({x, y}, {}));
  ADD(ct::stack({x, y}, -1));
  ADD(ct::take(x, i));
  ADD(ct::take(x, i[0], 1));
  ADD(ct::take_along_axis(x, i));
  ADD(ct::take_along_axis(x, i % 3, 0));
}

void reductions(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ct::Axes last;
  last.list = {1};
  ADD(ct::sum(x));
  ADD(ct::sum(x, last, true));
  ADD(ct::mean(x));
  ADD(ct::mean(x, {0, -1}, true));
  ADD(ct::var(x));
  ADD(ct::var(x, std::vector{0}, true, 1));
  ADD(ct::stddev(x));
  ADD(ct::stddev(x, 1, true, 1));
  ADD(ct::prod(x));
  ADD(ct::prod(x, 1, true));
  ADD(ct::min(x));
  ADD(ct::min(x, 1, true));
  ADD(ct::max(x));
  ADD(ct::max(x, 1, true));
  ADD(ct::any(i));
  ADD(ct::any(i > 2, 1, true));
  ADD(ct::all(i));
  ADD(ct::all(i, 0, true));
  ADD(ct::argmin(x));
  ADD(ct::argmin(x, 1, true));
  ADD(ct::argmax(x));
  ADD(ct::argmax(x, 1, true));
  ADD(ct::stack({ct::cumsum(x), ct::cumprod(x), ct::cummin(x), ct::cummax(x)}));
  ADD(ct::stack({ct::cumsum(x, 0), ct::cumprod(x, 0), ct::cummin(x, 0), ct::cummax(x, 0)}));
  ADD(ct::diff(x));
  ADD(ct::diff(x, 0));
  ADD(ct::matmul(x, ct::transpose(x)));
  ADD(ct::stack({ct::softmax(x), ct::softmax(x, 0)}));
  ADD(ct::stack({ct::sort(x), ct::sort(x, 0), ct::sort(x, {})}));
  ADD(ct::stack({ct::argsort(x), ct::argsort(x, 0), ct::argsort(x, {})}));
  ADD(ct::quantile(x, 0.3));
  ADD(ct::quantile(x, 0.3, 1, true));
  ADD(ct::searchsorted(ct::arange(4), i));
  ADD(ct::searchsorted(ct::arange(4), i, true));
  ADD(ct::bincount(i[1], 5));
  ADD(ct::bincount(i[1], 5, x[1]));
  ADD(ct::histogram(x)[0]);
  ADD(ct::histogram(x, 4, std::pair<Tensor, Tensor>{0, 2})[1]);
  const Tensor w = ct::astype(i, DType::U32);
  ADD(ct::threefry2x32(w, 1, 2, 3)[1]);
  ADD(ct::philox4x32(w, 1, 2, 3, 4, 5)[3]);
}

void control(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ct::check(x > 0, "x must be positive");
  const Tensor count = i[{0, 3}];
  const auto walk = [](Tensor step, Tensor y) { return y + step * ct::rand(y.shape()); };
  ADD(ct::loop(3, walk, x));
  const auto swap = [](Tensor, Tensor a, Tensor b) { return std::pair{b, a + b}; };
  ADD(std::get<1>(ct::loop(5, swap, 0, 1)));
  const auto twice = [](const Tensor&, const Tensors& list) { return Tensors{2 * list[0]}; };
  ADD(ct::loop(2, twice, Tensors{x})[0]);
  const auto is_small = [](Tensor y) { return ct::sum(y) < 50; };
  const auto grow = [](Tensor y) { return y * 1.5; };
  ADD(ct::while_loop(is_small, grow, x));
  const auto first_is_small = [&](const Tensors& list) { return is_small(list[0]); };
  const auto grow_first = [&](const Tensors& list) { return Tensors{grow(list[0])}; };
  ADD(ct::while_loop(first_is_small, grow_first, Tensors{x})[0]);
  const auto draw = [] { return ct::randn({2}); };
  const auto zero = [] { return ct::zeros(2); };
  ADD(ct::branch(count > 2, draw, zero));
  const auto draws = [&] { return Tensors{draw()}; };
  const auto zeros = [&] { return Tensors{zero()}; };
  ADD(ct::branch(count > 3, draws, zeros)[0]);
  const auto both = [&] { return std::tuple{x, i}; };
  ADD(std::get<1>(ct::branch(count > 2, both, both)));
  const Tensor y = ct::copy(x);
  const auto fill = [&] { y[0].rand_(); };
  ct::branch(count > 2, fill, [] {});
  ct::loop(2, [&](Tensor step) { y.set({step, 0}, 5); });
  ADD(y);
}

void samplers(ct::NamedTensors& out, const Tensor& x, const Tensor& i) {
  ADD(ct::bits());
  ADD(ct::bits(3, DType::U64));
  ADD(ct::rand({3}));
  ADD(ct::rand({3}, DType::F64));
  ADD(ct::randn({3}));
  ADD(ct::randn({3}, DType::F16));
  ADD(ct::uniform());
  ADD(ct::uniform(x, 2, {3, 4}, DType::F64));
  ADD(ct::normal());
  ADD(ct::normal(x, 2, {3, 4}, DType::F64));
  ADD(ct::truncated_normal(-1, x));
  ADD(ct::truncated_normal(0, std::numeric_limits<double>::infinity(), 3, 1, 2, DType::F64));
  ADD(ct::exponential());
  ADD(ct::exponential(2, 3, DType::F64));
  ADD(ct::gumbel());
  ADD(ct::gumbel(3, DType::F64));
  ADD(ct::gamma(x));
  ADD(ct::gamma(2.5, 2, 3, DType::F64));
  ADD(ct::beta(x, 2));
  ADD(ct::beta(2, 3, 3, DType::F64));
  ADD(ct::randint(i, 100));
  ADD(ct::randint(-9, 9, 3, DType::I64));
  ADD(ct::bernoulli());
  ADD(ct::bernoulli(x, {3, 4}));
  ADD(ct::poisson());
  ADD(ct::poisson(100, 3));
  ADD(ct::binomial(10, x));
  ADD(ct::binomial(1000, 0.3, 3));
  ADD(ct::categorical(x));
  ADD(ct::categorical(x, {5, 3}));
  ADD(ct::permutation(6));
  ADD(ct::permutation(6, 2));
  ADD(ct::dropout(x));
  ADD(ct::dropout(x, 0.1));
  ADD(ct::stochastic_round(x, DType::BF16));
  ADD(ct::copy(x).rand_());
  ADD(ct::copy(x).uniform_());
  ADD(ct::copy(x).uniform_(2, 3));
  ADD(ct::copy(x).normal_());
  ADD(ct::copy(x).normal_(2, 3));
  ADD(ct::copy(i).random_(-2, 2));
  ADD(ct::copy(x).bernoulli_());
  ADD(ct::copy(x).bernoulli_(0.9));
}

void jax_samplers(ct::NamedTensors& out, const Tensor& x, const Tensor&) {
  namespace jax = ct::jax;
  const Tensor key = jax::key(7);
  const Tensor wide = jax::key(7, true);
  ADD(jax::key_data(jax::split(key)));
  ADD(jax::key_data(jax::split(key, {2, 3})));
  ADD(jax::key_data(jax::fold_in(key, 5)));
  ADD(jax::bits(wide));
  ADD(jax::bits(key, 3, DType::U16));
  ADD(jax::uniform(key));
  ADD(jax::uniform(wide, 3, DType::F64, -1, 2));
  ADD(jax::normal(key));
  ADD(jax::normal(wide, 3, DType::F32));
  ADD(jax::truncated_normal(key, -1, x));
  ADD(jax::truncated_normal(wide, -1, 1, 3, DType::F32));
  ADD(jax::exponential(key));
  ADD(jax::exponential(wide, 3, DType::F32));
  ADD(jax::gumbel(key));
  ADD(jax::gumbel(wide, 3, DType::F32));
  ADD(jax::randint(key, 3, 0, 100));
  ADD(jax::randint(wide, 3, 0, 100, DType::I32));
  ADD(jax::bernoulli(key));
  ADD(jax::bernoulli(key, 0.3, 9));
  ADD(jax::categorical(key, x));
  ADD(jax::categorical(key, x, 0, {2, 4}));
  ADD(jax::permutation(key, 6));
  ADD(jax::permutation(key, x, 1));
}

void arrays() {
  static_assert(ct::Element<float> && !ct::Element<std::string>);
  static_assert(ct::dtype_of<std::uint16_t>() == DType::U16);
  const Array made = Array::empty({2, 3}, DType::I32);
  for (int k = 0; k < made.size(); ++k) made.data<int>()[k] = k * k;
  print("empty", ct::to_string(made), Array::empty({0}).dtype() == DType::F32);
  show("zeros", Array::zeros({2}));
  show("zeros", Array::zeros(Array::Extents{2, 2}, DType::U8));
  show("astype", Array::of(std::vector{0.1, 2.5}).astype(DType::BF16));
  made.save("made.npy");
  print("load", Array::load("made.npy"));
  print("elements", made.at<double>({1, 2}), made.to_vector<long>().at(3),
        Array::of(std::vector{7}).item<float>());

  const auto memory = std::make_shared<std::array<float, 6>>(std::array<float, 6>{1, 2, 3, 4, 5});
  const float* constant = memory->data();
  const Array columns = Array::view(memory->data(), {3, 2}, {1, 3});
  print("view", columns, columns.strides().at(1), columns.is_contiguous(), columns.is_writable());
  print("const view", Array::view(constant, {6}).is_writable(), *columns.data<const float>());
  show("typed view", Array::view(memory->data(), DType::U32, {2, 3}));
  show("owning view", Array::view(constant + 5, DType::F32, {6}, {-1}, memory));
  print("gpu", columns.gpu().has_value(), columns.on_gpu(0).gpu().value_or(-1));
}

void generators() {
  const ct::Program draw = ct::compile("bits(3)");
  ct::Generator generator(7, ct::Cipher::Philox);
  generator.set_counter(1ULL << 40);
  ct::Generator snapshot = generator;
  show("draw", draw(generator));
  print("state", generator.cipher() == ct::Cipher::Philox, generator.seed(), generator.counter(),
        snapshot.counter());
  snapshot = generator.split(3);
  show("split", draw(snapshot));
  generator.save("generator.state");
  snapshot = ct::Generator::load("generator.state");
  show("loaded", draw(snapshot));
  print("entropy", ct::Generator::from_entropy().cipher() == ct::Cipher::Threefry,
        ct::Generator::from_entropy(ct::Cipher::Philox).counter());
  ct::seed(5);
  show("default", draw());
  show("default, jitted", ct::jit([] { return ct::bits(3); })());
  print("default", ct::default_generator().seed(), ct::default_generator().counter());
}

void calls() {
  ct::Generator generator(42);
  const ct::Program noise = ct::compile(
      "def main(n, scale=1.0, on=True): return {'x': scale * randn(n) * on, 'n': n + 1}");
  print("parameters", noise.parameters().at(0), noise.parameters().at(2));
  const ct::Results results = noise(generator, 3, ct::arg("scale", 0.1));
  print("results", results.size(), results[1].item<int>(), results["x"], *results.begin(),
        results.end() - results.begin());
  const std::vector<ct::Argument> arguments{std::size_t{3}, 0.1F, ct::arg("on", true)};
  show("call ", noise.call(generator, arguments));
  const std::vector outs{Array::empty({3}), Array::empty({}, DType::I64)};
  noise.call_into(outs, generator, arguments);
  show("call_into", outs[0]);

  const ct::Program single = ct::compile("rand(n)");
  single.into(outs[0], generator, 3);
  show("into", outs[0]);
  const Array converted = single(generator, 3);
  print("item", single(generator, 1).item<float>());
  print("to_vector", single(generator, 2).to_vector<double>().at(1));

  const ct::Jitted<Tensor> one = ct::jit([](Tensor n) { return ct::mean(ct::rand({n})); });
  show("a tensor", one(generator, 10'000));
  const auto [low, high] = ct::jit([](Tensor x) { return std::pair{x - 1, x + 1}; })(converted);
  print("a pair", low, high);
  show("a list ", ct::jit([](Tensor x) { return Tensors{x, -x}; })(generator, ct::arg("arg0", 2)));
  ct::jit([](Tensor x) { x.normal_(); })(generator, converted);
  show("written", converted);

  const char* module = R"(func.func @main(%arg0: tensor<3xf32>) -> tensor<3xf32> {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<3xf32>
    return %0 : tensor<3xf32>
  })";
  show("StableHLO ", ct::compile(module, ct::Syntax::StableHlo)(converted));
  const char* kernel = "{ for (int i=0;(i<3);i+=1) { o[i] = (a[i]*2.0); } }";
  show("Caten ", ct::compile(kernel, ct::Syntax::Caten, {})(converted));
  std::ofstream("twice.ctn") << "2 * x";
  show("file ", ct::compile_file("twice.ctn")(converted));
  show("file ", ct::compile_file("twice.ctn", {.threads = 1})(3));

  try {
    ct::compile("x = 1\ny = nothing(x)", ct::Syntax::Language)(generator);
  } catch (const ct::Error& error) {
    print("error", error.line(), error.column());
  }
  const std::runtime_error& own = ct::Error("mine", 3, 4);
  print("own error", own.what(), ct::Error("bare").line());
  print("counter", generator.counter());
}

void options() {
#if defined(__x86_64__)
  const char* baseline = "x86-64";
#else
  const char* baseline = "generic";
#endif
  bool is_remarked = false;
  const std::vector<ct::Options> ways{
      {ct::Backend::Llvm, 2, baseline, false, true, ct::FloatShifts::Exact, {}, {}},
      {.backend = ct::Backend::C, .threads = 1},
      {.backend = ct::Backend::Cuda},
      {.cpu = "", .fold = true, .const_seed = true, .progress = [](double) {}},
      {.float_shifts = ct::FloatShifts::Intent,
       .remark = [&](const std::string&) { is_remarked = true; }},
  };
  for (const ct::Options& way : ways) {
    ct::Generator generator(42);
    show("options ", ct::compile("u32(f32(bits(5)) * 2**-3)", way)(generator));
  }
  print("remarked", is_remarked);
}

}  // namespace

int main() {
  for (const auto body :
       {making, elementwise, shapes, reductions, control, samplers, jax_samplers}) {
    trace(body);
  }
  arrays();
  generators();
  calls();
  options();
}
