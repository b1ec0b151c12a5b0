"""A queue loses entries unless its pointers have a full period, so every width is run through one."""

from importlib.resources import files

import pytest

from dae.tools.icarus import simulate

BENCH = """
module bench;
  reg clk = 0, rst = 1;
  wire [{bits} - 1:0] at;
  tile_pointer #(.BITS({bits})) pointer (.clk(clk), .rst(rst), .step(1'b1), .at(at));
  initial repeat ((1 << {bits}) + 1) begin
    #1 clk = 1;
    #1 {{clk, rst}} = 0;
    $display("%0d", at);
  end
endmodule
"""


@pytest.mark.parametrize("bits", range(1, 14))
def test_a_pointer_visits_every_value_once(bits, tmp_path):
    (tmp_path / "bench.v").write_text(BENCH.format(bits=bits))
    log = simulate(tmp_path, ["bench.v", str(files("dae.fabric") / "tiles" / "tile_pointer.v")], "bench")
    *lap, again = map(int, log.split())
    assert sorted(lap) == list(range(1 << bits)) and lap[0] == again == 0
