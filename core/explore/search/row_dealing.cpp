#include "core/explore/search/row_dealing.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace lutra {

std::vector<std::size_t> dealingOrder(const DataSet& data, int seed) {
    std::vector<std::size_t> rows(data.samples());
    std::iota(rows.begin(), rows.end(), 0);
    // std::shuffle differs between standard libraries.
    std::mt19937_64 random(seed);
    for (std::size_t i = rows.size(); i > 1; --i) {
        std::swap(rows[i - 1], rows[random() % i]);
    }
    if (data.labels && data.labels->kind != Labels::Kind::Pixels) {
        const std::span<const std::int32_t> classes = data.labels->indices();
        std::stable_sort(rows.begin(), rows.end(),
                         [&](std::size_t a, std::size_t b) { return classes[a] < classes[b]; });
    }
    return rows;
}

std::vector<std::size_t> dealOut(std::vector<std::size_t>& rows, std::size_t count) {
    std::vector<std::size_t> dealt;
    std::vector<std::size_t> left;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        (dealt.size() * rows.size() < (i + 1) * count ? dealt : left).push_back(rows[i]);
    }
    rows = std::move(left);
    return dealt;
}

} // namespace lutra
