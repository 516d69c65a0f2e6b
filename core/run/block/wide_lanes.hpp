#pragma once

#include "core/base/number/wide.hpp"

/// Highway's operations for a vector of one 128-bit lane, so that one kernel serves integers of every width.
/// As in Highway, sums, products and left shifts wrap.
namespace lutra::wide_lanes {

struct Tag {};

struct Vector {
    Wide code;
};

inline UnsignedWide bitsOf(Vector v) {
    return static_cast<UnsignedWide>(v.code);
}
inline Vector Zero(Tag /*d*/) {
    return {0};
}
inline Vector Set(Tag /*d*/, Wide code) {
    return {code};
}
inline Vector Load(Tag /*d*/, const Wide* from) {
    return {*from};
}
inline void Store(Vector v, Tag /*d*/, Wide* to) {
    *to = v.code;
}
inline Vector Add(Vector a, Vector b) {
    return {static_cast<Wide>(bitsOf(a) + bitsOf(b))};
}
inline Vector Sub(Vector a, Vector b) {
    return {static_cast<Wide>(bitsOf(a) - bitsOf(b))};
}
inline Vector Mul(Vector a, Vector b) {
    return {static_cast<Wide>(bitsOf(a) * bitsOf(b))};
}
inline Vector And(Vector a, Vector b) {
    return {a.code & b.code};
}
inline Vector Min(Vector a, Vector b) {
    return a.code < b.code ? a : b;
}
inline Vector Max(Vector a, Vector b) {
    return a.code < b.code ? b : a;
}
inline Vector ShiftLeftSame(Vector v, int bits) {
    return {static_cast<Wide>(bitsOf(v) << bits)};
}
inline Vector ShiftRightSame(Vector v, int bits) {
    return {v.code >> bits};
}
inline Vector BroadcastSignBit(Vector v) {
    return {v.code < 0 ? -1 : 0};
}
inline bool Gt(Vector a, Vector b) {
    return a.code > b.code;
}
inline bool Eq(Vector a, Vector b) {
    return a.code == b.code;
}
inline Vector IfThenZeroElse(bool condition, Vector no) {
    return {condition ? 0 : no.code};
}
inline Vector IfThenElse(bool condition, Vector yes, Vector no) {
    return condition ? yes : no;
}

} // namespace lutra::wide_lanes
