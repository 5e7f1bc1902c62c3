#include "runtime/cuda/arrays.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/array/layout.h"
#include "runtime/array/memory.h"
#include "runtime/array/strided.h"
#include "runtime/cuda/memory_pool.h"

namespace catenc::runtime::cuda {
namespace {

std::size_t packed_bytes(const Array& array) {
  return static_cast<std::size_t>(array.size()) * aasm::size_of(array.dtype());
}

// An array in main memory, and a row-major copy of it on the GPU.
class MirroredArray {
 public:
  MirroredArray(Gpu& gpu, Array original)
      : gpu_(&gpu), original_(std::move(original)), on_device_(borrow_like(gpu, original_)) {}

  [[nodiscard]] const Array& on_device() const { return on_device_; }

  void upload() const {
    const Array packed = original_.is_contiguous() ? original_ : original_.copy();
    gpu_->upload(on_device_.bytes(), packed.bytes(), packed_bytes(packed));
  }

  void download() const {
    const bool is_direct = original_.is_contiguous();
    const Array packed = is_direct ? original_ : Array::empty(original_.shape(), original_.dtype());
    gpu_->download(packed.bytes(), on_device_.bytes(), packed_bytes(packed));
    if (!is_direct) copy_elements(packed, original_);
  }

 private:
  static Array borrow_like(Gpu& gpu, const Array& array) {
    const std::shared_ptr<void> memory = gpu.memory().borrow(packed_bytes(array));
    return Array::view(memory.get(), array.dtype(), array.shape(), {}, memory);
  }

  Gpu* gpu_;
  Array original_;
  Array on_device_;
};

Array::Extents extents_of(std::span<const std::int64_t> numbers) {
  return {numbers.begin(), numbers.end()};
}

// Puts what this thread does next behind the work that may be writing the array.
void follow_writes(const Gpu& gpu, const Array& array) {
  if (!gpu.has_chosen_stream()) return gpu.wait_for_all();
  gpu.memory().use_on(gpu.stream(), array.bytes());
}

// A copy in main memory, with the same strides.
Array fetch_from_gpu(const Array& array) {
  if (array.size() == 0) return Array::empty(array.shape(), array.dtype());
  const auto [low, high] = address_range(array);
  const std::int64_t before = reinterpret_cast<std::intptr_t>(array.bytes()) - low;
  const auto copy = std::make_shared<Array>(Array::empty({high - low + 1}, DType::U8));
  const Gpu& gpu = Gpu::of(*array.gpu());
  follow_writes(gpu, array);
  gpu.download(copy->bytes(), array.bytes() - before, packed_bytes(*copy));
  return Array::view(copy->bytes() + before, array.dtype(), array.shape(), array.strides(), copy);
}

}  // namespace

Array empty_on_gpu(int gpu, Array::Extents shape, DType type) {
  const std::shared_ptr<void> memory = Gpu::of(gpu).memory().lend(
      static_cast<std::size_t>(count_elements(type, shape)) * aasm::size_of(type));
  return Array::view(memory.get(), type, std::move(shape), {}, memory).on_gpu(gpu);
}

Array copy_on_gpu(const Array& array) {
  const Gpu& gpu = Gpu::of(array.gpu().value());
  follow_writes(gpu, array);
  Array copy = empty_on_gpu(array.gpu().value(), array.shape(), array.dtype());
  gpu.copy(copy.bytes(), array.bytes(), packed_bytes(array));
  gpu.memory().mark_used(copy.bytes());
  gpu.memory().mark_used(array.bytes());
  if (!gpu.has_chosen_stream()) gpu.wait_for_stream();
  return copy;
}

std::uint64_t call_on_gpu(Gpu& gpu, const aasm::Program& program, const aasm::Call& call,
                          const std::function<std::uint64_t(const aasm::Call&)>& run) {
  const bool has_stream = gpu.has_chosen_stream();
  if (has_stream && gpu.is_capturing()) {
    throw Error(
        "a CUDA graph cannot capture a call, since every replay would make the same draws; "
        "make the call outside the graph");
  }
  // With no stream to go by, another library may be using the caller's arrays on any.
  const bool waits_for_all =
      !has_stream &&
      (call.outputs_on_gpu || std::ranges::any_of(call.arguments, &aasm::Argument::on_gpu));
  if (waits_for_all) gpu.wait_for_all();
  const auto wait = [&] { waits_for_all ? gpu.wait_for_all() : gpu.wait_for_stream(); };

  std::vector<const std::byte*> in_use;
  const auto use = [&](std::byte* address) {
    if (has_stream) gpu.memory().use_on(gpu.stream(), in_use.emplace_back(address));
    return address;
  };
  std::deque<MirroredArray> moved;
  std::vector<const MirroredArray*> written;
  std::vector<aasm::Argument> arguments(call.arguments.begin(), call.arguments.end());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    aasm::Argument& argument = arguments[k];
    if (argument.on_gpu) use(argument.data);
    if (!program.inputs[k].is_array || argument.on_gpu) continue;
    const MirroredArray& mirrored = moved.emplace_back(
        gpu, Array::view(argument.data, program.inputs[k].type, extents_of(argument.extents),
                         extents_of(argument.strides)));
    mirrored.upload();
    argument.data = mirrored.on_device().bytes();
    argument.strides = mirrored.on_device().strides();
    if (std::ranges::count(program.updates, k, &aasm::Update::input) > 0)
      written.push_back(&mirrored);
  }
  aasm::Call on_gpu = call;
  on_gpu.arguments = arguments;
  on_gpu.allocate = [&](std::size_t output, std::span<const std::int64_t> shape) {
    std::byte* given = call.allocate(output, shape);
    if (call.outputs_on_gpu) return use(given);
    const DType type = program.graph->type(program.outputs[output].value);
    written.push_back(&moved.emplace_back(gpu, Array::view(given, type, extents_of(shape))));
    return written.back()->on_device().bytes();
  };

  std::uint64_t counter = 0;
  try {
    counter = run(on_gpu);
  } catch (...) {
    wait();
    throw;
  }
  for (const std::byte* address : in_use) gpu.memory().mark_used(address);
  if (!has_stream || !written.empty()) wait();
  // Launches return at once, so an interrupt usually arrives during that wait.
  if (call.progress) call.progress(1);
  for (const MirroredArray* mirrored : written) mirrored->download();
  return counter;
}

}  // namespace catenc::runtime::cuda

namespace catenc {

Array Array::on_gpu(int device) const {
  if (layout_->memory) throw Error("this array is in main memory; on_gpu marks a view of a GPU's");
  if (device < 0) throw Error(fmt::format("there is no CUDA device {}", device));
  auto layout = std::make_shared<Layout>(dtype(), shape());
  layout->borrow(bytes(), strides(), layout_->owner);
  layout->writable = is_writable();
  layout->gpu = device;
  layout->fetch = runtime::cuda::fetch_from_gpu;
  return Array(std::move(layout));
}

}  // namespace catenc
