#include "core/read/data/several_files.hpp"

#include "core/model/model.hpp"

#include <algorithm>

#include <glob.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// The file itself if it exists, or if nothing matches.
std::vector<fs::path> filesMatching(const fs::path& pattern) {
    if (std::error_code ignored; fs::exists(pattern, ignored)) {
        return {pattern};
    }
    glob_t found{};
    glob(pattern.c_str(), GLOB_NOCHECK | GLOB_NOSORT, nullptr, &found);
    std::vector<fs::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    // The order of glob would depend on the locale.
    std::ranges::sort(files);
    return files;
}

void requireOneEach(std::size_t given, std::size_t parts, std::string_view what) {
    if (given != 0 && given != parts) {
        fail("the samples lie in {} file(s), but {} are given for {}; give them for each, in the same order", parts,
             what, given);
    }
}

void assignToParts(std::vector<DataSource>& parts, std::optional<ArraySource> DataSource::* member,
                   const std::vector<ArraySource>& given, std::string_view what) {
    const std::vector<ArraySource>& first = parts.front().inputs;
    const bool isInEach = given.size() == 1 && !first.empty() && given.front().path == first.front().path;
    requireOneEach(isInEach ? parts.size() : given.size(), parts.size(), what);
    for (std::size_t index = 0; index < parts.size() && !given.empty(); ++index) {
        parts[index].*member =
            isInEach ? ArraySource{parts[index].inputs.front().path, given.front().selector} : given[index];
    }
}

DataSource listedPart(const PartLists& lists, std::size_t index, std::size_t inputs) {
    DataSource part;
    for (std::size_t input = 0; input < inputs; ++input) {
        ArraySource& array = part.inputs.emplace_back(lists.inputs[index * inputs + input]);
        if (const ArraySource& first = lists.inputs[input];
            array.selector.empty() && array.path.extension() == first.path.extension()) {
            array.selector = first.selector;
        }
    }
    part.fileLabel = lists.fileLabels.empty() ? "" : lists.fileLabels[index];
    part.fileWeight = lists.fileWeights.empty() ? 1 : lists.fileWeights[index];
    return part;
}

DataSource withWholeOf(const DataSource& whole, DataSource part) {
    part.random = whole.random;
    part.classNames = whole.classNames;
    part.output = whole.output;
    part.more.clear();
    return part;
}

} // namespace

std::vector<DataSource> partsOf(const DataSource& source) {
    std::vector<DataSource> parts{withWholeOf({}, source)};
    parts.insert(parts.end(), source.more.begin(), source.more.end());
    return parts;
}

DataSource withParts(const DataSource& whole, std::vector<DataSource> parts) {
    DataSource source = withWholeOf(whole, parts.front());
    parts.erase(parts.begin());
    source.more = std::move(parts);
    return source;
}

DataSource partLike(DataSource part, const fs::path& file) {
    const fs::path first = part.inputs.front().path;
    for (ArraySource& input : part.inputs) {
        input.path = input.path == first ? file : fs::path();
    }
    for (std::optional<ArraySource>* array : {&part.labels, &part.targets, &part.eventWeights}) {
        *array =
            *array && (*array)->path == first ? std::optional(ArraySource{file, (*array)->selector}) : std::nullopt;
    }
    return part;
}

std::vector<DataSource> partsFrom(const PartLists& lists, const Model& model) {
    // A wrong number of inputs makes one part, which reading refuses with the names of the model's inputs.
    const std::size_t inputs =
        lists.inputs.size() % model.inputs.size() == 0 ? model.inputs.size() : lists.inputs.size();
    const std::size_t count = lists.inputs.size() / inputs;
    requireOneEach(lists.fileLabels.size(), count, "file labels");
    requireOneEach(lists.fileWeights.size(), count, "file weights");
    std::vector<DataSource> listed;
    for (std::size_t index = 0; index < count; ++index) {
        listed.push_back(listedPart(lists, index, inputs));
    }
    assignToParts(listed, &DataSource::labels, lists.labels, "labels");
    assignToParts(listed, &DataSource::targets, lists.targets, "targets");
    assignToParts(listed, &DataSource::eventWeights, lists.eventWeights, "event weights");
    std::vector<DataSource> parts;
    for (const DataSource& part : listed) {
        const fs::path& pattern = part.inputs.front().path;
        const std::vector<fs::path> files = filesMatching(pattern);
        if (files == std::vector{pattern}) {
            parts.push_back(part);
            continue;
        }
        if (partLike(part, pattern) != part) {
            fail("{}: files that are named by a pattern must each hold all of their arrays", pattern.string());
        }
        std::ranges::transform(files, std::back_inserter(parts),
                               [&](const fs::path& file) { return partLike(part, file); });
    }
    return parts;
}

DataSource withEventWeights(const DataSource& source, const std::vector<ArraySource>& weights) {
    std::vector<DataSource> parts = partsOf(source);
    assignToParts(parts, &DataSource::eventWeights, weights, "event weights");
    return withParts(source, std::move(parts));
}

} // namespace lutra
