#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/outside.hpp"
#include "engine/target/request.hpp"

namespace tfprov {

/// The manifest's `persist` and `installers`.
void add_outside(const Request& request, const Fetcher& fetcher, Recipe& recipe);

std::vector<Step> outside_steps(const OutsidePlugins& outside, const Generation& wanted);

/// One command's changes outside a stack. Unless it is finished, it ends by going back to what the
/// active generation wants.
class OutsideChange {
 public:
  enum class Consent {
    None,
    GoingBack,  // To undo, and to redo edits that had consent once; not to run an installer.
    Everything
  };

  OutsideChange(const OutsidePlugins& outside, Progress& progress, Path stack_folder,
                Consent consent)
      : outside_(outside),
        progress_(progress),
        stack_folder_(std::move(stack_folder)),
        consent_(consent) {}
  OutsideChange(const OutsideChange&) = delete;
  OutsideChange& operator=(const OutsideChange&) = delete;
  ~OutsideChange();

  /// Throws, with nothing done, if a step lacks consent or an administrator. It may be called
  /// again.
  void begin(const Generation& wanted);
  void apply(const Generation& wanted, Outside::Moment moment) const;
  /// Once the switch is made, when a failure can only be a warning.
  void finish(const Generation& wanted);

  /// As they were at the beginning.
  const std::vector<Step>& steps() const { return steps_; }

 private:
  void warn_of_failure(const std::function<void()>& work) const;

  const OutsidePlugins& outside_;
  Progress& progress_;
  Path stack_folder_;
  Consent consent_;
  std::vector<Step> steps_;
  bool is_open_ = false;
};

}  // namespace tfprov
