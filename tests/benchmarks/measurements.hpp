#pragma once

#include "core/base/job.hpp"
#include "core/model/design/design.hpp"
#include "core/model/model.hpp"
#include "core/read/data/data_set.hpp"

#include <map>

namespace lutra::benchmarks {

/// What is measured on.
struct Subject {
    std::shared_ptr<const Model> model;
    Design design;
    DataSet data;
    Job job;
};

/// The work that is timed, given the number of the repetition.
using Work = std::function<void(int)>;
/// Does what is not to be timed. The Subject outlives the Work.
using Measurement = Work (*)(const Subject&);

/// By the name with which the scripts ask for them.
const std::map<std::string, Measurement>& measurements();

/// The products of one sample, those with a weight of zero included.
std::int64_t multipliesOf(const Subject& subject);
/// The most heap that an emulation holds beyond its outputs; 0 where the C library does not tell.
std::int64_t workingBytesOf(const Subject& subject);

} // namespace lutra::benchmarks
