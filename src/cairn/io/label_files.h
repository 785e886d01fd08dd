#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "cairn/core/class_id.h"
#include "cairn/core/options.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Whether `Options::labels` is a folder, not one of its words.
bool names_label_folder(const Options& options);

/// The label files of a recording, paired with its frames by name. See docs/semantics.md.
class LabelFiles {
 public:
  using Paths = std::vector<std::filesystem::path>;
  using Parse = std::function<std::vector<ClassId>(const std::filesystem::path&)>;

  /// Both look in the folder that the options name, or else in the usual places. `found` is what the layout
  /// has.
  static LabelFiles of_scans(const Paths& scans, const Options& options, Notes& notes);
  static LabelFiles of_images(const Paths& images, const Paths& found, const Options& options, Notes& notes);

  [[nodiscard]] bool empty() const { return paths_.empty(); }

  /// Nothing if the frame has no file, or a bad one: that costs a note, and not the frame.
  std::vector<ClassId> read(std::size_t frame, const Parse& parse, Notes& notes);

  /// Refuses the recording if the first few files of `frames` are all bad. `load` reads a frame's through
  /// `read`.
  void check(std::span<const std::size_t> frames, const std::function<void(std::size_t, Notes&)>& load);

 private:
  using Key = std::string (*)(const std::filesystem::path&);

  static LabelFiles paired(const Paths& frames, const Paths& files, std::initializer_list<Key> keys,
                           const Options& options, Notes& notes);

  Paths paths_;  ///< For each frame, with an empty path where it has none.
  std::size_t good_ = 0;
  std::vector<std::string> faults_;
};

}  // namespace cairn
