-- SPDX-License-Identifier: 0BSD
-- Declares the Verilog module @TOP@ to a VHDL design. README.md describes its ports.
library ieee;
use ieee.std_logic_1164.all;

package @TOP@_pkg is
    constant @TOP@_latency : natural := @LATENCY@;

    component @TOP@ is
        port (
            @VHDL_PORTS@
        );
    end component;
end package;
