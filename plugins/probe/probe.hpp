#pragma once

#include <functional>

#include "base/text.hpp"

namespace tfprov::probe {

/// The hidden command by which tfprov runs the probe in a child of itself: a bad library can crash
/// or hang.
constexpr const char* kProbeCommand = "probe";

/// `arguments` are `check`, `load`, `list` or a size to time, then the files of cudart, cuBLAS and
/// cuDNN, each of which may be empty, and perhaps which of the visible GPUs to use: by default the
/// first. `load` only looks up every function, and needs no GPU.
///
/// Each line for `say` has three fields, with tabs between. It is `starting`, `passed` or `failed`,
/// a check's name and a text, and the first failure is the last line. `crowded` says that others
/// have most of the GPU's memory. For `list` it is a GPU's id, capability and name.
void run_probe(const Strings& arguments, const std::function<void(const std::string&)>& say);

}  // namespace tfprov::probe
