#include "cairn/features/extractor.h"

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/features/gcn.h"
#include "cairn/features/orb.h"
#include "cairn/nn/shipped.h"

namespace cairn {

std::unique_ptr<Extractor> make_extractor(std::string_view name) {
  if (name == "orb") return std::make_unique<OrbExtractor>();
  if (name == "gcn" || name == "gcn-full") return std::make_unique<GcnExtractor>(shipped_model(name));
  throw InputError("this release has no features called '{}'", excerpt(name));
}

}  // namespace cairn
