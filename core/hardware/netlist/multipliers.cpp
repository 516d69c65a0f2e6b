#include "core/hardware/netlist/multipliers.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::netlisting {
namespace {

/// Factors with no more bits between them are the address of one LUT for each bit of the product.
constexpr int mostTabledBits = 6;

int signedWidthOf(const Signal& x) {
    return x.codes().signedWidth();
}

/// Signals that add up to x, the lowest first. Each but the last is unsigned and has at most `bits` bits.
std::vector<Signal> piecesOf(Signal x, int bits) {
    std::vector<Signal> pieces;
    while (signedWidthOf(x) > bits + 1) {
        pieces.emplace_back(x.row(x.fraction(), bits), x.fraction(), CodeRange{0, (Wide{1} << bits) - 1});
        x = x.floored(x.fraction() - bits);
    }
    pieces.push_back(x);
    return pieces;
}

Signal tabledProduct(CellBuilder& cells, const Signal& a, const Signal& b) {
    const auto codeIn = [](const Signal& x, Wide bits) {
        const Wide low = bits & ((Wide{1} << x.width()) - 1);
        const Wide code = x.isSigned() && low >> (x.width() - 1) != 0 ? low - (Wide{1} << x.width()) : low;
        return std::clamp(code, x.codes().low, x.codes().high);
    };
    NetRow address = a.bits();
    address.insert(address.end(), b.bits().begin(), b.bits().end());
    NetTable entries(1 << address.size());
    for (int i = 0; i < sizeOf(entries); ++i) {
        entries[i] = static_cast<UnsignedWide>(codeIn(a, i) * codeIn(b, i >> a.width()));
    }
    const int fraction = a.fraction() + b.fraction();
    const CodeRange codes = (a.range() * b.range()).codesAt(fraction);
    return {cells.lookup(cells.formOf(entries, bitsOf(codes)), address), fraction, codes};
}

/// One adder for two bits of the narrow factor: its LUTs have room for the gates that pick the wide one.
SignalTerms lutProduct(CellBuilder& cells, const Signal& wide, const Signal& narrow) {
    if (wide.width() + narrow.width() <= mostTabledBits && narrow.width() > 1) {
        return {{{tabledProduct(cells, wide, narrow)}}, wide.range() * narrow.range()};
    }
    const auto partial = [&](int bit) {
        return choose(cells, narrow.bits()[bit], wide, {}, wide.range().joined({})).shifted(bit - narrow.fraction());
    };
    const auto isSign = [&](int bit) { return narrow.isSigned() && bit == narrow.width() - 1; };
    SignalTerms product{.range = wide.range() * narrow.range()};
    for (int bit = 0; bit < narrow.width(); bit += 2) {
        if (bit + 1 < narrow.width()) {
            product.terms.push_back({add(cells, partial(bit), partial(bit + 1), isSign(bit + 1))});
        } else {
            product.terms.push_back({partial(bit), isSign(bit)});
        }
    }
    return product;
}

SignalTerms oneBlockProduct(CellBuilder& cells, const Signal& a, const Signal& b) {
    constexpr int leastBitsForBlock = 5;
    if (std::min(a.width(), b.width()) < leastBitsForBlock) {
        return a.width() < b.width() ? lutProduct(cells, b, a) : lutProduct(cells, a, b);
    }
    const int fraction = a.fraction() + b.fraction();
    const DyadicRange range = a.range() * b.range();
    const CodeRange codes = range.codesAt(fraction);
    const NetRow bits =
        cells.multiply(a.row(a.fraction(), signedWidthOf(a)), b.row(b.fraction(), signedWidthOf(b)), bitsOf(codes));
    return {{{Signal(bits, fraction, codes)}}, range};
}

} // namespace

void SignalTerms::append(const SignalTerms& other) {
    terms.insert(terms.end(), other.terms.begin(), other.terms.end());
    range = range + other.range;
}

bool isWorthDsp(int bits, int otherBits) {
    return std::max(bits, otherBits) > 10 && std::min(bits, otherBits) > 4;
}

SignalTerms dspProduct(CellBuilder& cells, const Signal& a, const Signal& b, DspPorts ports) {
    if (signedWidthOf(a) < signedWidthOf(b)) {
        return dspProduct(cells, b, a, ports);
    }
    SignalTerms product;
    for (const Signal& wide : piecesOf(a, ports.wide - 1)) {
        for (const Signal& narrow : piecesOf(b, ports.narrow - 1)) {
            product.append(oneBlockProduct(cells, wide, narrow));
        }
    }
    product.range = a.range() * b.range();
    return product;
}

SignalTerms variableProduct(CellBuilder& cells, const Signal& a, const Signal& b, DspPorts ports) {
    SignalTerms product = isWorthDsp(a.width(), b.width()) ? dspProduct(cells, a, b, ports)
                          : a.width() < b.width()          ? lutProduct(cells, b, a)
                                                           : lutProduct(cells, a, b);
    if (a.bits() == b.bits() && a.isSigned() == b.isSigned()) {
        product.range.low = std::max(product.range.low, Dyadic());
    }
    return product;
}

} // namespace lutra::netlisting
