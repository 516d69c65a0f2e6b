// SPDX-License-Identifier: 0BSD
// Sums, means and extremes of each channel over the cells of a window.
//
// A reduction R has the types input_t, state_t and result_t; the constants cells and channels; one of the operations
// below; and finish(state, count), which makes the result of the `count` cells that lay inside the input.
#ifndef LUTRA_REDUCE_H
#define LUTRA_REDUCE_H

#include "fixed.h"

namespace lutra {

struct largest {
    template <class T>
    static void add(T& state, const T& x) {
#pragma HLS inline
        state = x.V > state.V ? x : state;
    }
};

struct smallest {
    template <class T>
    static void add(T& state, const T& x) {
#pragma HLS inline
        state = x.V < state.V ? x : state;
    }
};

// Rounds each cell, and then adds it.
struct sum {
    template <class State, class T>
    static void add(State& state, const T& x) {
#pragma HLS inline
        state += State(x);
    }
};

// Adds each cell, and then rounds. The order of the cells matters.
struct running_sum {
    template <class State, class T>
    static void add(State& state, const T& x) {
#pragma HLS inline
        state = state + x;
    }
};

// `patch` holds the cells of each channel in turn.
template <class R>
void reduce_tree(const typename R::input_t patch[], int count, typename R::result_t y[]) {
#pragma HLS inline
    for (int c = 0; c < R::channels; c++) {
#pragma HLS unroll
        typename R::state_t states[R::cells];
#pragma HLS array_partition variable=states type=complete
        for (int i = 0; i < R::cells; i++) {
#pragma HLS unroll
            states[i] = patch[c * R::cells + i];
        }
        // Each step takes the two oldest states, and queues their combination: a balanced tree.
        for (int i = 0; i < R::cells - 1; i++) {
#pragma HLS unroll
            typename R::state_t both = states[2 * i % R::cells];
            R::operation::add(both, states[(2 * i + 1) % R::cells]);
            states[i] = both;
        }
        y[c] = R::finish(states[larger_of(R::cells - 2, 0)], count);
    }
}

// Takes in one cell of every channel.
template <class R>
void reduce_cell(const typename R::input_t pixel[], bool is_first, typename R::state_t states[]) {
#pragma HLS inline
    for (int c = 0; c < R::channels; c++) {
#pragma HLS unroll
        if (is_first) {
            states[c] = pixel[c];
        } else {
            R::operation::add(states[c], pixel[c]);
        }
    }
}

template <class R>
void finish_cells(const typename R::state_t states[], int count, typename R::result_t y[]) {
#pragma HLS inline
    for (int c = 0; c < R::channels; c++) {
#pragma HLS unroll
        y[c] = R::finish(states[c], count);
    }
}

template <class R>
void reduce_in_order(const typename R::input_t patch[], int count, typename R::result_t y[]) {
#pragma HLS inline
    for (int c = 0; c < R::channels; c++) {
#pragma HLS unroll
        typename R::state_t state = patch[c * R::cells];
        for (int i = 1; i < R::cells; i++) {
#pragma HLS unroll
            R::operation::add(state, patch[c * R::cells + i]);
        }
        y[c] = R::finish(state, count);
    }
}

} // namespace lutra

#endif
