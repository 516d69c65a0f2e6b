#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Adds every product to the schedule, with its layer's settings and a notice for each reuse factor that had to move.
void addProducts(const Model& model, const Plan& plan, const Design& design, Schedule& schedule);

/// Ascending.
std::vector<int> divisorsOf(int number);
/// Of two that are as near, the first.
int nearestOf(const std::vector<int>& legal, int wanted);
/// Adds the first few of some notices of one kind, and for the rest "N more `what`".
void addFirstNotices(Notices added, std::string_view what, Notices& notices);

} // namespace lutra
