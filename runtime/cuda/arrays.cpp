#include "runtime/cuda/arrays.h"

#include <catenc/error.h>

#include <algorithm>
#include <deque>

#include "runtime/array/strided.h"
#include "runtime/system/memory.h"

namespace catenc::runtime::cuda {
namespace {

std::size_t packed_bytes(const Array& array) {
  return static_cast<std::size_t>(array.size()) * aasm::size_of(array.dtype());
}

// An array in main memory, and a row-major twin of it on the GPU.
class Twins {
 public:
  Twins(Gpu& gpu, Array original)
      : gpu_(&gpu), original_(std::move(original)), twin_(twin_of(gpu, original_)) {}

  [[nodiscard]] const Array& twin() const { return twin_; }

  void upload() const {
    const Array packed = original_.is_contiguous() ? original_ : original_.copy();
    gpu_->upload(twin_.bytes(), packed.bytes(), packed_bytes(packed));
  }

  void download() const {
    const bool is_direct = original_.is_contiguous();
    const Array packed = is_direct ? original_ : Array::empty(original_.shape(), original_.dtype());
    gpu_->download(packed.bytes(), twin_.bytes(), packed_bytes(packed));
    if (!is_direct) copy_elements(packed, original_);
  }

 private:
  static Array twin_of(Gpu& gpu, const Array& array) {
    const std::shared_ptr<void> memory = gpu.borrow(packed_bytes(array));
    return Array::view(memory.get(), array.dtype(), array.shape(), {}, memory);
  }

  Gpu* gpu_;
  Array original_;
  Array twin_;
};

Array::Extents extents_of(std::span<const std::int64_t> numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

Array empty_on_gpu(int gpu, Array::Extents shape, DType type) {
  const std::shared_ptr<void> memory = Gpu::of(gpu).allocate(
      static_cast<std::size_t>(count_elements(type, shape)) * aasm::size_of(type));
  return Array::view(memory.get(), type, std::move(shape), {}, memory).on_gpu(gpu);
}

Array in_main_memory(const Array& array) {
  if (!array.gpu()) return array;
  if (array.size() == 0) return Array::empty(array.shape(), array.dtype());
  const auto [low, high] = bounds(array);
  const std::int64_t before = reinterpret_cast<std::intptr_t>(array.bytes()) - low;
  const auto copy = std::make_shared<Array>(Array::empty({high - low + 1}, DType::U8));
  const Gpu& gpu = Gpu::of(*array.gpu());
  gpu.wait();
  gpu.download(copy->bytes(), array.bytes() - before, packed_bytes(*copy));
  return Array::view(copy->bytes() + before, array.dtype(), array.shape(), array.strides(), copy);
}

std::uint64_t call_on_gpu(Gpu& gpu, const aasm::Program& program, const aasm::Call& call,
                          const std::function<std::uint64_t(const aasm::Call&)>& run) {
  // Another library may still be using the caller's arrays, on a stream of its own.
  if (call.outputs_on_gpu || std::ranges::any_of(call.arguments, &aasm::Argument::on_gpu))
    gpu.wait();

  std::deque<Twins> moved;
  std::vector<const Twins*> written;
  std::vector<aasm::Argument> arguments(call.arguments.begin(), call.arguments.end());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    aasm::Argument& argument = arguments[k];
    if (!program.inputs[k].is_array || argument.on_gpu) continue;
    const Twins& twins = moved.emplace_back(
        gpu, Array::view(argument.data, program.inputs[k].type, extents_of(argument.extents),
                         extents_of(argument.strides)));
    twins.upload();
    argument.data = twins.twin().bytes();
    argument.strides = twins.twin().strides();
    if (std::ranges::count(program.updates, k, &aasm::Update::input) > 0) written.push_back(&twins);
  }
  aasm::Call on_gpu = call;
  on_gpu.arguments = arguments;
  on_gpu.allocate = [&](std::size_t output, std::span<const std::int64_t> shape) {
    std::byte* given = call.allocate(output, shape);
    if (call.outputs_on_gpu) return given;
    const DType type = program.graph->type(program.outputs[output].value);
    written.push_back(&moved.emplace_back(gpu, Array::view(given, type, extents_of(shape))));
    return written.back()->twin().bytes();
  };

  std::uint64_t counter = 0;
  try {
    counter = run(on_gpu);
  } catch (...) {
    gpu.wait();
    throw;
  }
  gpu.wait();
  // Launches return at once, so an interrupt usually arrives during that wait.
  if (call.progress) call.progress(1);
  for (const Twins* twins : written) twins->download();
  return counter;
}

}  // namespace catenc::runtime::cuda
