#pragma once

#include <memory>

#include "engine/verify/check.hpp"

namespace tfprov::probe {

/// The hidden command by which tfprov runs `probe_cublas` in a child of itself.
constexpr const char* kProbeCommand = "probe-cublas";

std::unique_ptr<Verifier> make_verifier();

}  // namespace tfprov::probe
