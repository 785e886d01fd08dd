#pragma once

#include <array>
#include <functional>
#include <vector>

#include "cairn/nn/tensor.h"

// All that Cairn asks of oneDNN. Each function compiles a kernel for fixed buffers, and returns the step that
// runs it.
namespace cairn::nn {

enum class Element { kFloat, kUnsigned, kSigned };

struct Encoding {
  Element element = Element::kFloat;
  float scale = 1;  ///< The value of 1.

  [[nodiscard]] bool quantised() const { return element != Element::kFloat; }
  [[nodiscard]] std::size_t bytes() const { return quantised() ? 1 : sizeof(float); }
  bool operator==(const Encoding&) const = default;
};

/// Laid out as a Tensor is.
struct Buffer {
  TensorShape shape;
  Encoding encoding;
  std::byte* data = nullptr;
};

struct Activation {
  enum Kind { kNone, kRelu, kElu, kSigmoid, kTanh, kExp, kClip, kHardSwish, kLinear } kind = kNone;
  float alpha = 0;  ///< ReLU's slope below zero, ELU's depth, the lower limit, or a line's slope.
  float beta = 0;   ///< The upper limit, or a line's offset.
};

/// Each pair is vertical, then horizontal.
struct Window {
  std::array<int, 2> size{1, 1};
  std::array<int, 2> stride{1, 1};
  std::array<int, 2> dilation{1, 1};
  std::array<int, 2> before{};  ///< Padding.
  std::array<int, 2> after{};
};

struct Filter {
  Window window;
  int groups = 1;
  bool inputs_first = false;  ///< `weights` are input × output × window, not output × input × window.
  bool transposed = false;    ///< A deconvolution.
  std::vector<float> weights;
  std::vector<float>
      scales;  ///< For each output channel, if `weights` are whole numbers within ±kLargestWeight.
  std::vector<float> bias;
};

/// Without VNNI, two products with a byte are added in 16 bits, which larger weights would overflow.
constexpr float kLargestWeight = 63;

enum class Arithmetic { kAdd, kSubtract, kMultiply, kDivide };
enum class Pooling { kMax, kMean, kMeanWithPadding };
using Step = std::function<void()>;

Step convert(const Buffer& from, const Buffer& to);

/// `from` is quantised if and only if the filter is, and `to` may be only then.
Step convolve(Filter filter, Activation activation, const Buffer& from, const Buffer& to);

// These take floats.

/// The sides of `b` are those of `a`, or 1.
Step combine(Arithmetic arithmetic, const Activation& activation, const Buffer& a, const Buffer& b,
             const Buffer& to);
Step activate(const Activation& activation, const Buffer& from, const Buffer& to);
Step pool(Pooling pooling, const Window& window, const Buffer& from, const Buffer& to);
Step interpolate(const Buffer& from, const Buffer& to);

/// While it lives, kernels that this thread compiles or runs start no threads, which would compete with
/// TBB's.
class OneThread {
 public:
  OneThread();
  ~OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  int previous_ = 1;
};

}  // namespace cairn::nn
