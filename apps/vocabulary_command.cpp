#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cairn/core/error.h"
#include "cairn/features/extractor.h"
#include "cairn/features/vocabulary.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "commands.h"

namespace cairn::app {
namespace {

struct VocabularyRequest {
  std::vector<std::string> folders;
  std::string output;
  std::string features = "orb";
  std::size_t most_images = 200;
  int levels = 3;
};

// Up to `most` of the images in and below `folder`, evenly spaced by name.
std::vector<std::filesystem::path> sample_images(const std::string& folder, std::size_t most) {
  std::vector<std::filesystem::path> all;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_image_file(entry->path())) {
      all.push_back(entry->path());
    }
  }
  if (error) throw InputError("{}: {}; give a folder of images", folder, error.message());
  if (all.empty())
    throw InputError("{}: holds no PNG, JPEG, PGM or PPM image; give a folder that does", folder);
  std::ranges::sort(all);
  std::vector<std::filesystem::path> sample(std::min(most, all.size()));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = all[i * all.size() / sample.size()];
  return sample;
}

void train_vocabulary(const VocabularyRequest& request) {
  constexpr int kPoints = 1000;
  const std::unique_ptr<Extractor> extractor = make_extractor(request.features);
  std::vector<std::filesystem::path> paths;
  for (const std::string& folder : request.folders) {
    std::ranges::copy(sample_images(folder, request.most_images), std::back_inserter(paths));
  }
  StagedFile file(request.output);
  std::vector<std::vector<Descriptor>> images(paths.size());
  tbb::parallel_for(std::size_t{0}, paths.size(), [&](std::size_t i) {
    images[i] = extractor->extract(read_grey(paths[i]), kPoints).descriptors;
  });
  const Vocabulary vocabulary = Vocabulary::train(images, request.levels);
  file.append(vocabulary.bytes());
  file.close();
  file.publish();
  fmt::print("Wrote {} words from {} images to {}\n", vocabulary.size(), images.size(), request.output);
}

}  // namespace

void add_vocabulary_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<VocabularyRequest>();
  CLI::App& command =
      *app.add_subcommand("vocabulary", "Train the words that recognise places, on your images");
  command.add_option("FOLDER", request->folders, "Images, in or below it")->required();
  command.add_option("-o,--output", request->output, "The next build uses models/FEATURES.words")
      ->required()
      ->type_name("FILE");
  command.add_option("--features", request->features, "The extractor")
      ->type_name("NAME")
      ->capture_default_str();
  command.add_option("--images", request->most_images, "The most to take from each FOLDER")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command.add_option("--levels", request->levels, "Each gives 32 times the words")
      ->check(CLI::Range(1, Vocabulary::kMaxLevels))
      ->capture_default_str();
  command.callback([request, &status] {
    train_vocabulary(*request);
    status = 0;
  });
}

}  // namespace cairn::app
