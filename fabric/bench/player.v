// Plays the runs that runs.txt lists, one after another, with one reset before the first. For simulation only.
//
// Each line of the file is a label and a hexadecimal number. The order of the lines gives their meaning.
// A bench passes only if it prints PASS: every failure prints FAIL, and stops with `$fatal`.
module bench_player #(
    parameter VALUES = 0,  // 64 bits each: the design's inputs, then the size of each memory
    parameter RESULTS = 0  // 64 bits each, zero-extended
) (
    input  wire                clk,
    output reg                 rst = 1,
    // The design. Each vector has a spare top bit, so that it can be empty.
    output wire                start,
    output wire                held,     // the inputs must be steady now, and are wrong at any other time
    output reg  [64*VALUES:0]  values = 0,
    input  wire                done,
    input  wire                error,
    input  wire [15:0]         error_cause,
    input  wire [64*RESULTS:0] results,
    // The memories.
    output reg  [31:0]         run = 0,
    output reg  [63:0]         cycle = 0,  // rising edges since the one that sampled `start`, this one included
    output wire                load,
    output wire                report,
    output wire                compare,
    output reg  [31:0]         latency = 1,
    output reg  [15:0]         stall = 0,
    output reg  [31:0]         seed = 0,
    output reg                 writes_first = 0,
    input  wire                busy,
    // The bench around them.
    output wire                running,
    output wire                hung      // it names what waits, and stops
);
  localparam FORMAT = 1;
  localparam RESET = 0, IDLE = 1, READ = 2, LOAD = 3, START = 4, RUN = 5, REST = 6, REPORT = 7, HUNG = 8, PASSED = 9;
`ifdef VERILATOR
  localparam PROGRESS_BITS = 18;
`else
  localparam PROGRESS_BITS = 12;
`endif

  reg [3:0] phase = RESET;
  reg [1:0] lingered = 0;  // some phases last four cycles
  reg [63:0] runs, cycle_limit, quiet_limit, last_busy, expected_cause, number;
  reg [63:0] expected[0:RESULTS];
  reg checked = 0, stray = 0, failed;
  reg [15:0] cause;
  reg [64*RESULTS:0] returned;
  reg [8*256-1:0] label;
  integer file, scanned, k;

  assign running = phase == RUN && done !== 1'b1;
  assign start = phase == START || running && stray;
  assign held = phase == START || running;
  assign load = phase == LOAD;
  assign report = phase == REPORT;
  assign compare = checked && !failed;  // after an error, the arrays may hold anything
  assign hung = phase == HUNG;

  task fail(input [8*64-1:0] what);
    begin
      $display("FAIL run %0d: %0s", run, what);
      $fatal(1);
    end
  endtask

  task scan;
    begin
      scanned = $fscanf(file, "%s %h", label, number);
      if (scanned != 2 || ^number === 1'bx) fail("runs.txt is too short, or holds something that is not a number");
    end
  endtask

  task read_heading;
    begin
      file = $fopen("runs.txt", "r");
      if (file == 0) fail("runs.txt cannot be opened");
      scan;
      if (number != FORMAT) fail("runs.txt has a format that this bench does not know");
      scan; runs = number;
      if (runs == 0) fail("runs.txt lists no runs");
    end
  endtask

  task read_run;
    reg [64*VALUES:0] given;
    begin
      scan; latency <= number;
      scan; stall <= number;
      scan; seed <= number;
      scan; writes_first <= number;
      scan; cycle_limit = number;
      scan; quiet_limit = number;
      given = 0;
      for (k = 0; k < VALUES; k = k + 1) begin
        scan; given = given | number << 64 * k;
      end
      values <= given;
      scan; checked <= number;
      scan; expected_cause = number;
      for (k = 0; k < RESULTS; k = k + 1) begin
        scan; expected[k] = number;
      end
    end
  endtask

  task end_run;
    begin
      failed <= error;
      cause = error_cause;
      returned = results;
      if (^{done, error, error_cause} === 1'bx) fail("done, error or error_cause is X");
      else if (error != (error_cause != 0)) fail("error and error_cause disagree");
      else if (!error && ^results === 1'bx) fail("a result is X");
      $display("RUN %0d cycles %0d error_cause %0d", run, cycle, error_cause);
      if (checked && error_cause != expected_cause) begin
        $display("FAIL run %0d: error_cause is %0d, and %0d is expected", run, error_cause, expected_cause);
        $fatal(1);
      end
      for (k = 0; k < RESULTS && !error; k = k + 1) begin
        number = results >> 64 * k;
        $display("RESULT %0d %0d 0x%0h", run, k, number);
        if (checked && number !== expected[k]) begin
          $display("FAIL run %0d: result %0d is 0x%0h, and 0x%0h is expected", run, k, number, expected[k]);
          $fatal(1);
        end
      end
    end
  endtask

  task watch;
    begin
      if (busy) last_busy = cycle;
      if (cycle >= cycle_limit || cycle - last_busy >= quiet_limit) begin
        $display("FAIL run %0d: hung: no done in %0d cycles, and memory was last busy in cycle %0d",
                 run, cycle, last_busy);
        phase <= HUNG;
      end
      if (stall != 0) stray <= cycle % 29 == seed % 4 + 1;  // a start during a run must be ignored
      if (cycle[PROGRESS_BITS-1:0] == 0 && $test$plusargs("progress")) begin
        $display("PROGRESS %0d %0d", run, cycle);
        $fflush;
      end
      cycle <= cycle + 1;
    end
  endtask

  task linger(input [3:0] next);
    begin
      lingered <= lingered + 1;
      if (&lingered) phase <= next;
    end
  endtask

  always @(posedge clk)
    case (phase)
      RUN:
        if (done === 1'b0) watch;
        else begin
          if (busy !== 1'b0) fail("memory is still busy after done");
          end_run;
          phase <= REST;
        end
      RESET: begin
        if (lingered == 0) read_heading;
        rst <= !(&lingered);
        linger(IDLE);
      end
      IDLE: begin
        if (done !== 1'b0) fail("done is not low after rst");
        else if (busy !== 1'b0) fail("memory is busy before start");
        linger(READ);
      end
      READ: begin
        read_run;
        phase <= LOAD;
      end
      LOAD: begin
        cycle <= 0;
        stray <= 0;
        last_busy = 0;
        phase <= START;
      end
      START: begin
        cycle <= 1;
        phase <= RUN;
      end
      REST: begin
        if (busy !== 1'b0) fail("memory is still busy after done");
        else if (done !== 1'b1) fail("done did not stay high");
        else if ({error, error_cause} !== {failed, cause} || !failed && results !== returned)
          fail("error, error_cause or a result changed after done");
        linger(REPORT);
      end
      REPORT: begin
        run <= run + 1;
        phase <= run + 1 == runs ? PASSED : READ;
      end
      PASSED: begin
        $display("PASS %0d runs", runs);
        $finish(0);
      end
      default: ;
    endcase
endmodule
