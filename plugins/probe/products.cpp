#include "plugins/probe/products.hpp"

#include <array>
#include <climits>
#include <cmath>

#include <fmt/core.h>

#include "base/embedded.hpp"

namespace tfprov::probe {
namespace {

/// `batch` products of `rows` by `inner` with `inner` by `columns`.
struct Shape {
  int rows, inner, columns;
  int batch = 1;

  std::string str() const {
    return fmt::format("{}{}x{} by {}x{}", batch > 1 ? fmt::format("{} times ", batch) : "", rows,
                       inner, inner, columns);
  }
};

/// A whole number from `-bound` to `bound`. Sums of their products are exact in any order of
/// addition, even in the shorter formats of tensor cores, so no comparison needs a tolerance.
float small_integer(size_t index, uint32_t bound) {
  const uint32_t mixed = (static_cast<uint32_t>(index) + 1U) * 2654435761U;
  return static_cast<float>(((mixed ^ mixed >> 15U) * 2246822519U >> 16U) % (2 * bound + 1)) -
         static_cast<float>(bound);
}

float decode(float value) {
  return value;
}

float decode(Half bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  const float size = exponent == 31  ? NAN
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000U) != 0 ? -size : size;
}

/// For whole numbers up to 2048.
template <class Value>
Value encode(float value) {
  if constexpr (std::is_same_v<Value, Half>) {
    int exponent = 0;
    const auto fraction = static_cast<int>(std::frexp(std::abs(value), &exponent) * 2048) - 1024;
    return static_cast<Half>(
        value == 0 ? 0 : (value < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 + fraction);
  } else {
    return value;
  }
}

/// Column-major factors whose rows, columns and batches repeat with prime periods, so that the
/// CPU has little to multiply however large they are, and no tile of a kernel lines up with them.
template <class Value>
class Multiplication {
 public:
  Multiplication(const Driver& driver, Shape shape)
      : shape_(shape),
        period_{std::min(shape.rows, 61), shape.inner, std::min(shape.columns, 67),
                std::min(shape.batch, 7)},
        left_(pattern(period_.rows, shape.inner, 0)),
        right_(pattern(shape.inner, period_.columns, left_.size())),
        a(driver, repeated(left_, shape.rows, shape.inner, period_.rows, shape.inner)),
        b(driver, repeated(right_, shape.inner, shape.columns, shape.inner, period_.columns)),
        c(driver, sizeof(Value) * shape.rows * shape.columns * shape.batch) {}

  void compare() const {
    const std::vector<Value> expected =
        repeated(reference(), shape_.rows, shape_.columns, period_.rows, period_.columns);
    const std::vector<Value> actual = c.template read<Value>();
    const auto [want, got] = std::ranges::mismatch(
        expected, actual, [](Value x, Value y) { return x == y || decode(x) == decode(y); });
    if (want != expected.end())
      fail(fmt::format("it gives {} where the CPU gives {}", decode(*got), decode(*want)));
  }

 private:
  std::vector<float> pattern(int rows, int columns, size_t seed) const {
    std::vector<float> values(size_t{1} * rows * columns * period_.batch);
    // The smallest product is the one that TensorFlow's guide shows: [[22, 28], [49, 64]].
    constexpr std::array<float, 12> kGuide{1, 4, 2, 5, 3, 6, 1, 3, 5, 2, 4, 6};
    const bool is_guide =
        shape_.rows == 2 && shape_.inner == 3 && shape_.columns == 2 && shape_.batch == 1;
    for (size_t i = 0; i < values.size(); ++i)
      values[i] =
          is_guide ? kGuide.at(seed + i) : small_integer(seed + i, sizeof(Value) == 2 ? 1 : 8);
    return values;
  }

  std::vector<Value> repeated(const std::vector<float>& tile, size_t rows, size_t columns,
                              size_t tile_rows, size_t tile_columns) const {
    std::vector<Value> encoded(tile.size());
    std::ranges::transform(tile, encoded.begin(), encode<Value>);
    std::vector<Value> values;
    values.reserve(rows * columns * shape_.batch);
    for (int batch = 0; batch < shape_.batch; ++batch) {
      for (size_t column = 0; column < columns; ++column) {
        const Value* first =
            &encoded[(batch % period_.batch * tile_columns + column % tile_columns) * tile_rows];
        for (size_t row = 0; row < rows; row += tile_rows)
          values.insert(values.end(), first, first + std::min(tile_rows, rows - row));
      }
    }
    return values;
  }

  std::vector<float> reference() const {
    const size_t rows = period_.rows;
    const size_t inner = period_.inner;
    const size_t columns = period_.columns;
    std::vector<float> product(rows * columns * period_.batch);
    for (size_t column = 0; column < columns * period_.batch; ++column) {
      for (size_t k = 0; k < inner; ++k) {
        const float* from = &left_[(column / columns * inner + k) * rows];
        for (size_t row = 0; row < rows; ++row)
          product[column * rows + row] += from[row] * right_[column * inner + k];
      }
    }
    return product;
  }

  Shape shape_;
  Shape period_;
  std::vector<float> left_;
  std::vector<float> right_;

 public:
  const Buffer a, b, c;
};

class Blas {
 public:
  explicit Blas(const Cublas& cublas) : cublas_(cublas) { cublas.cublasCreate_v2(&handle); }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublas_.cublasDestroy_v2.unchecked(handle); }

  template <class Value>
  void multiply(const Multiplication<Value>& p, Shape s) const {
    const auto one = encode<Value>(1);
    const auto zero = encode<Value>(0);
    const auto call = [&](const auto& single, const auto& batched) {
      const auto* a = p.a.template as<Value>();
      const auto* b = p.b.template as<Value>();
      auto* c = p.c.template as<Value>();
      if (s.batch == 1)
        return single(handle, kNoTranspose, kNoTranspose, s.rows, s.columns, s.inner, &one, a,
                      s.rows, b, s.inner, &zero, c, s.rows);
      batched(handle, kNoTranspose, kNoTranspose, s.rows, s.columns, s.inner, &one, a, s.rows,
              s.rows * s.inner, b, s.inner, s.inner * s.columns, &zero, c, s.rows,
              s.rows * s.columns, s.batch);
    };
    if constexpr (std::is_same_v<Value, Half>) {
      call(cublas_.cublasHgemm, cublas_.cublasHgemmStridedBatched);
    } else {
      call(cublas_.cublasSgemm_v2, cublas_.cublasSgemmStridedBatched);
    }
  }

  Handle handle = nullptr;

 private:
  const Cublas& cublas_;
};

// The tall one and the batches are those that users have seen old cuBLAS builds fail.
constexpr std::array kShapes{Shape{2, 3, 2},          Shape{512, 512, 512},
                             Shape{257, 129, 65},     Shape{1'638'400, 3, 1},
                             Shape{15, 15, 15, 1000}, Shape{2, 2, 2, 100'000}};

template <class Value>
void check_shapes(const Device& device, const Blas& blas, const Starting& starting,
                  int most_batches = INT_MAX) {
  for (Shape shape : kShapes) {
    shape.batch = std::min(shape.batch, most_batches);
    starting(fmt::format("multiplying {} in fp{}", shape.str(), sizeof(Value) * 8));
    const Multiplication<Value> product(device.driver, shape);
    blas.multiply(product, shape);
    product.compare();
  }
}

}  // namespace

void check_kernel(const Device& device, const Starting& starting) {
  constexpr unsigned kSide = 16;
  const Driver& driver = device.driver;
  Handle module = nullptr;
  Handle kernel = nullptr;
  starting("compiling the probe's own PTX");
  driver.cuModuleLoadData(&module, embedded_text("plugins/probe/multiply.ptx").data());
  driver.cuModuleGetFunction(&kernel, module, "multiply");
  for (Shape shape : {kShapes[0], kShapes[2]}) {
    starting(fmt::format("multiplying {} with the probe's own kernel", shape.str()));
    const Multiplication<float> product(driver, shape);
    std::array addresses{product.a.address, product.b.address, product.c.address};
    std::array<void*, 6> arguments{&addresses[0], &addresses[1], &addresses[2],
                                   &shape.rows,   &shape.inner,  &shape.columns};
    driver.cuLaunchKernel(kernel, shape.rows / kSide + 1, shape.columns / kSide + 1, 1, kSide,
                          kSide, 1, 0, nullptr, arguments.data(), nullptr);
    product.compare();
  }
}

std::string check_cublas(const Device& device, const Cublas& cublas, const Starting& starting) {
  const Blas blas(cublas);
  int version = 0;
  cublas.cublasGetVersion_v2(blas.handle, &version);
  check_shapes<float>(device, blas, starting);
  const bool has_half = release_numbers(device.gpu.capability) >= std::vector<uint64_t>{5, 3};
  // On capability 7, cuBLAS up to CUDA 11.2 leaves the rest of a larger fp16 batch unwritten. No
  // release for the frameworks of that time is free of it, and PyTorch splits such batches.
  const bool has_batch_limit = version < 11500 && device.gpu.capability.starts_with("7.");
  if (has_half) check_shapes<Half>(device, blas, starting, has_batch_limit ? 65'535 : INT_MAX);
  return fmt::format("cuBLAS {} matches the CPU in {} shapes in {}", version, kShapes.size(),
                     has_half ? "fp32 and fp16" : "fp32");
}

double time_cublas(const Device& device, const Cublas& cublas, int size) {
  const Blas blas(cublas);
  const Shape shape{size, size, size};
  const Multiplication<float> product(device.driver, shape);
  const double seconds = device.seconds([&] { blas.multiply(product, shape); }, 5);
  product.compare();
  return 2 * std::pow(size, 3) / seconds / 1e12;
}

void check_convolution(const Device& device, const Cudnn& cudnn) {
  constexpr int kImages = 2, kChannels = 3, kSide = 33, kFilters = 8, kWindow = 3,
                kOut = kSide - kWindow + 1;
  std::vector<float> images(size_t{kImages} * kChannels * kSide * kSide);
  std::vector<float> filters(size_t{kFilters} * kChannels * kWindow * kWindow);
  std::vector<float> expected(size_t{kImages} * kFilters * kOut * kOut);
  size_t next = 0;
  for (std::vector<float>* values : {&images, &filters})
    std::ranges::generate(*values, [&] { return small_integer(next++, 8); });
  for (size_t i = 0; i < expected.size(); ++i) {
    const size_t x = i % kOut, y = i / kOut % kOut, filter = i / kOut / kOut % kFilters,
                 image = i / kOut / kOut / kFilters;
    constexpr size_t kTaps = size_t{kChannels} * kWindow * kWindow;
    for (size_t tap = 0; tap < kTaps; ++tap) {
      const size_t channel = tap / kWindow / kWindow;
      expected[i] +=
          filters[filter * kTaps + tap] *
          images[((image * kChannels + channel) * kSide + y + tap / kWindow % kWindow) * kSide + x +
                 tap % kWindow];
    }
  }

  // The descriptors are left to the end of the process, which is near.
  Handle handle = nullptr, input = nullptr, filter = nullptr, convolution = nullptr,
         output = nullptr;
  cudnn.cudnnCreate(&handle);
  cudnn.cudnnCreateTensorDescriptor(&input);
  cudnn.cudnnCreateTensorDescriptor(&output);
  cudnn.cudnnCreateFilterDescriptor(&filter);
  cudnn.cudnnCreateConvolutionDescriptor(&convolution);
  cudnn.cudnnSetTensor4dDescriptor(input, kNchw, kFloat, kImages, kChannels, kSide, kSide);
  cudnn.cudnnSetTensor4dDescriptor(output, kNchw, kFloat, kImages, kFilters, kOut, kOut);
  cudnn.cudnnSetFilter4dDescriptor(filter, kFloat, kNchw, kFilters, kChannels, kWindow, kWindow);
  cudnn.cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, kCrossCorrelation, kFloat);
  size_t room = 0;
  cudnn.cudnnGetConvolutionForwardWorkspaceSize(handle, input, filter, convolution, output,
                                                kImplicitGemm, &room);
  const Buffer x(device.driver, images), w(device.driver, filters),
      y(device.driver, expected.size() * sizeof(float)), workspace(device.driver, room + 1);
  const float one = 1;
  const float zero = 0;
  cudnn.cudnnConvolutionForward(handle, &one, input, x.as<float>(), filter, w.as<float>(),
                                convolution, kImplicitGemm, workspace.as<void>(), room, &zero,
                                output, y.as<float>());
  const std::vector<float> actual = y.read<float>();
  cudnn.cudnnDestroy(handle);
  const auto [want, got] = std::ranges::mismatch(expected, actual);
  if (want != expected.end()) fail(fmt::format("it gives {} where the CPU gives {}", *got, *want));
}

}  // namespace tfprov::probe
