#pragma once

#include "engine/resolve/graph.hpp"

namespace tfprov {

/// Adds the rules for a lesson. One that is being tried must not be evaded by taking another
/// release of its cause. Kinds that are preferences add nothing here.
void add_lesson(const Lesson& lesson, bool is_being_tried, Universe& universe, Problem& problem);

/// Whether the answer still has the lesson's cause.
bool still_applies(const Lesson& lesson, const Graph& graph, const Problem& problem);

}  // namespace tfprov
