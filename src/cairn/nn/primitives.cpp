#include "cairn/nn/primitives.h"

#include <algorithm>
#include <dnnl.hpp>

// From OpenMP's standard. Compilers keep the header to themselves, where a linter does not find it.
extern "C" int omp_get_max_threads();
extern "C" void omp_set_num_threads(int);

namespace cairn::nn {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Type = memory::data_type;
using Layout = memory::format_tag;
constexpr auto kInference = dnnl::prop_kind::forward_inference;
constexpr bool kVersion2 = DNNL_VERSION_MAJOR == 2;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::desc describe(const Buffer& buffer) {
  const Element element = buffer.encoding.element;
  const Type type = element == Element::kFloat    ? Type::f32
                    : element == Element::kSigned ? Type::s8
                                                  : Type::u8;
  return {{1, buffer.shape.channels, buffer.shape.height, buffer.shape.width}, type, Layout::nhwc};
}

memory copy_of(const std::vector<float>& numbers) {
  memory copy({{std::ssize(numbers)}, Type::f32, Layout::x}, engine());
  std::ranges::copy(numbers, static_cast<float*>(copy.get_data_handle()));
  return copy;
}

memory::dims dims(const std::array<int, 2>& pair, int offset = 0) {
  return {pair[0] + offset, pair[1] + offset};
}

algorithm algorithm_of(const Activation& activation) {
  return std::array{algorithm::undef,         algorithm::eltwise_relu,
                    algorithm::eltwise_elu,   algorithm::eltwise_logistic,
                    algorithm::eltwise_tanh,  algorithm::eltwise_exp,
                    algorithm::eltwise_clip,  algorithm::eltwise_hardswish,
                    algorithm::eltwise_linear}[activation.kind];
}

// One call of a primitive, as it is put together. Where oneDNN 2 and 3 differ, they differ here.
class Call {
 public:
  // The library's own scratch memory belongs to the thread that compiled the kernel.
  Call() { attributes_.set_scratchpad_mode(dnnl::scratchpad_mode::user); }

  void bind(int argument, const memory& data) { arguments_[argument] = data; }
  memory::desc bind(int argument, const Buffer& buffer) {
    bind(argument, memory(describe(buffer), engine(), buffer.data));
    return describe(buffer);
  }

  void scale_channels([[maybe_unused]] bool grouped, const std::vector<float>& factors) {
#if DNNL_VERSION_MAJOR == 2
    attributes_.set_output_scales(2, factors);
#else
    attributes_.set_scales_mask(DNNL_ARG_WEIGHTS, grouped ? 3 : 1);
    bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, copy_of(factors));
#endif
  }

  // The result goes through `activation`, and is then multiplied by `gain`.
  void follow_with(const Activation& activation, float gain) {
    dnnl::post_ops chain;
    const auto append = [&](algorithm function, float alpha, float beta) {
#if DNNL_VERSION_MAJOR == 2
      chain.append_eltwise(1, function, alpha, beta);
#else
      chain.append_eltwise(function, alpha, beta);
#endif
    };
    if (activation.kind != Activation::kNone)
      append(algorithm_of(activation), activation.alpha, activation.beta);
    if (gain != 1) append(algorithm::eltwise_linear, gain, 0);
    attributes_.set_post_ops(chain);
  }

  template <typename Primitive, typename... Parameters>
  typename Primitive::primitive_desc choose(const Parameters&... parameters) const {
#if DNNL_VERSION_MAJOR == 2
    return {typename Primitive::desc(parameters...), attributes_, engine()};
#else
    return typename Primitive::primitive_desc(engine(), parameters..., attributes_);
#endif
  }

  dnnl::reorder::primitive_desc choose_reorder(const memory::desc& from, const memory::desc& to, float gain) {
#if DNNL_VERSION_MAJOR == 2
    attributes_.set_output_scales(0, {gain});
#else
    attributes_.set_scales_mask(DNNL_ARG_SRC, 0);
    bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC, copy_of({gain}));
#endif
    return {engine(), from, engine(), to, attributes_};
  }

  Step compile(const dnnl::primitive_desc_base& chosen) {
    bind(DNNL_ARG_SCRATCHPAD, memory(chosen.scratchpad_desc(), engine()));
    return [primitive = dnnl::primitive(chosen.get()), arguments = arguments_,
            stream = dnnl::stream(engine())]() mutable {
      primitive.execute(stream, arguments);
      stream.wait();
    };
  }

 private:
  dnnl::primitive_attr attributes_;
  std::unordered_map<int, memory> arguments_;
};

#if DNNL_VERSION_MAJOR == 2
using DilatedPooling = dnnl::pooling_v2_forward;
#else
using DilatedPooling = dnnl::pooling_forward;
#endif

// Moves the scales of input and output into the filter. Returns the gain that must wait for the activation.
float absorb_scales(Filter& filter, Activation& activation, const Buffer& from, const Buffer& to) {
  // Bytes saturate, which is all that a ReLU6 before them usually does.
  if (activation.kind == Activation::kClip && to.encoding.element == Element::kUnsigned &&
      activation.alpha <= 0 && activation.beta > 254.5F * to.encoding.scale)
    activation = {};
  const bool homogeneous = activation.kind == Activation::kNone || activation.kind == Activation::kRelu;
  const float gain = homogeneous ? 1 / to.encoding.scale : 1;
  // For signed input without VNNI, oneDNN halves the weights. Doubled, they lose nothing.
  const float doubling = from.encoding.element == Element::kSigned ? 2 : 1;
  for (float& weight : filter.weights) weight *= doubling;
  for (std::size_t i = 0; i < filter.scales.size(); ++i) {
    filter.scales[i] *= from.encoding.scale * gain / doubling;
    filter.bias[i] *= kVersion2 ? gain / filter.scales[i] : gain;  // Version 2 adds it before scaling.
  }
  return homogeneous ? 1 : 1 / to.encoding.scale;
}

}  // namespace

Step convert(const Buffer& from, const Buffer& to) {
  Call call;
  return call.compile(call.choose_reorder(call.bind(DNNL_ARG_SRC, from), call.bind(DNNL_ARG_DST, to),
                                          from.encoding.scale / to.encoding.scale));
}

Step convolve(Filter filter, Activation activation, const Buffer& from, const Buffer& to) {
  const bool quantised = from.encoding.quantised();
  const Window& window = filter.window;
  Call call;
  const float gain = quantised ? absorb_scales(filter, activation, from, to) : 1;
  call.follow_with(activation, gain);
  if (quantised) call.scale_channels(filter.groups > 1, filter.scales);

  memory::dims sides{to.shape.channels / filter.groups, from.shape.channels / filter.groups, window.size[0],
                     window.size[1]};
  if (filter.groups > 1) sides.insert(sides.begin(), filter.groups);
  const Layout layout = filter.groups > 1 ? Layout::goihw : filter.inputs_first ? Layout::iohw : Layout::oihw;
  const memory bias = copy_of(filter.bias);
  const auto choose = [&]<typename Primitive>(algorithm method) -> dnnl::primitive_desc_base {
    return call.choose<Primitive>(kInference, method, call.bind(DNNL_ARG_SRC, from),
                                  memory::desc(sides, quantised ? Type::s8 : Type::f32, Layout::any),
                                  bias.get_desc(), call.bind(DNNL_ARG_DST, to), dims(window.stride),
                                  dims(window.dilation, -1), dims(window.before), dims(window.after));
  };
  const dnnl::primitive_desc_base chosen =
      filter.transposed ? choose.operator()<dnnl::deconvolution_forward>(algorithm::deconvolution_direct)
                        : choose.operator()<dnnl::convolution_forward>(algorithm::convolution_direct);

  memory plain({sides, Type::f32, layout}, engine(), filter.weights.data());
  memory packed(chosen.weights_desc(0), engine());
  dnnl::stream stream(engine());
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  stream.wait();
  call.bind(DNNL_ARG_WEIGHTS, packed);
  call.bind(DNNL_ARG_BIAS, bias);
  return call.compile(chosen);
}

Step combine(Arithmetic arithmetic, const Activation& activation, const Buffer& a, const Buffer& b,
             const Buffer& to) {
  constexpr std::array kAlgorithms{algorithm::binary_add, algorithm::binary_sub, algorithm::binary_mul,
                                   algorithm::binary_div};
  Call call;
  call.follow_with(activation, 1);
  return call.compile(call.choose<dnnl::binary>(kAlgorithms[static_cast<int>(arithmetic)],
                                                call.bind(DNNL_ARG_SRC_0, a), call.bind(DNNL_ARG_SRC_1, b),
                                                call.bind(DNNL_ARG_DST, to)));
}

Step activate(const Activation& activation, const Buffer& from, const Buffer& to) {
  Call call;
  const memory::desc both = call.bind(DNNL_ARG_SRC, from);
  call.bind(DNNL_ARG_DST, to);
  return call.compile(call.choose<dnnl::eltwise_forward>(kInference, algorithm_of(activation), both,
#if DNNL_VERSION_MAJOR > 2
                                                         both,
#endif
                                                         activation.alpha, activation.beta));
}

Step pool(Pooling pooling, const Window& window, const Buffer& from, const Buffer& to) {
  constexpr std::array kAlgorithms{algorithm::pooling_max, algorithm::pooling_avg_exclude_padding,
                                   algorithm::pooling_avg_include_padding};
  Call call;
  return call.compile(call.choose<DilatedPooling>(
      kInference, kAlgorithms[static_cast<int>(pooling)], call.bind(DNNL_ARG_SRC, from),
      call.bind(DNNL_ARG_DST, to), dims(window.stride), dims(window.size), dims(window.dilation, -1),
      dims(window.before), dims(window.after)));
}

Step interpolate(const Buffer& from, const Buffer& to) {
  Call call;
  return call.compile(call.choose<dnnl::resampling_forward>(
      kInference, algorithm::resampling_linear, call.bind(DNNL_ARG_SRC, from), call.bind(DNNL_ARG_DST, to)));
}

OneThread::OneThread() : previous_(omp_get_max_threads()) { omp_set_num_threads(1); }
OneThread::~OneThread() { omp_set_num_threads(previous_); }

}  // namespace cairn::nn
