"""Verilog: the combinational, sequenced and pipelined forms, their benches, and the AXI shell."""
