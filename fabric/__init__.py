"""The hardware that dae targets: Verilog tiles and target presets."""
