from typing import Any

from browser import KERNELS, BrowserTest, line_of

GATHER_MASK = KERNELS / "unaligned/abs_gather_mask.asc"

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>"
MARKED_UP_FILE = "<img src=x onerror=alert(1)>.asc"
# An argument makes it race, or never end.
PROGRAM = f"""#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__global__ __vector__ void copy_through(GM_ADDR x, char how) {{
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)x);
  LocalTensor<float> local(TPosition::VECIN, 256, 64);
  do {{
    DataCopy(local, global, 64);  // {MARKUP}
    if (how != 'r') PipeBarrier<PIPE_ALL>();
    DataCopy(global, local, 64);
    PipeBarrier<PIPE_ALL>();
  }} while (how == 'e');
}}
int main(int, char** argv) {{
  void* x = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 256, 0, 256);
  copy_through<<<1, nullptr, nullptr>>>((uint8_t*)x, 0);
  copy_through<<<1, nullptr, nullptr>>>((uint8_t*)x, argv[1][0]);
}}
"""

# The middle of a range of cycles on a lane, in the window, and the colour that is drawn there.
LOCATE = """
  const [core, pipe, from, to] = arguments;
  const { timeline } = page;
  const lane = [...timeline.lanes.values()].find((each) => each.core === core && each.pipe === pipe);
  const x = Math.round(timeline.scale.x((from + to) / 2));
  const y = timeline.boundsOf({ lane, index: 0 }).top + 1;
  const { left, top } = timeline.canvas.getBoundingClientRect();
  const copy = new OffscreenCanvas(1, 1).getContext("2d");
  copy.drawImage(timeline.canvas, -x, -y);
  const [red, green, blue] = copy.getImageData(0, 0, 1, 1).data;
  const colour = "#" + [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
  return [Math.round(left + x), Math.round(top + y + 3), colour];
"""

EVERY_SLICE = """
  return [...page.timeline.lanes.values()].flatMap((lane) => [...lane.shape].map((shape, index) => [
    lane.core, lane.pipe, lane.from[index], lane.to[index], page.recording.shapes[shape].key]));
"""

CRITICAL_STALLS = """
  return [...page.timeline.lanes.values()].flatMap((lane) => [...lane.shape.keys()]
    .filter((index) => page.search.shapeOf({ lane, index }).kind === "stall"
      && page.search.isCritical({ lane, index }))
    .map((index) => [lane.core, lane.pipe, lane.to[index]]));
"""


class PageTest(BrowserTest):
    def traced_slices(self) -> list[Any]:
        return [event for event in self.read("trace.json")["traceEvents"] if event["ph"] == "X"]

    def visible_cycles(self) -> float:
        return float(self.script("return page.timeline.to - page.timeline.from"))

    def test_zoom_and_click_a_stall_to_land_on_its_line(self) -> None:
        self.open("run", GATHER_MASK, "--trace", "trace.json", "--", "ROWS=256", "BLOCKS=2")
        line = line_of(GATHER_MASK.read_text(), "PipeBarrier<PIPE_MTE3>")
        stall = next(
            event
            for event in self.traced_slices()
            if event["cat"] == "stall"
            and (event["tid"], event["args"]["code"]) == ("MTE3", f"{GATHER_MASK}:{line}")
        )
        start, cycles = stall["args"]["start"], stall["args"]["cycles"]
        where = (stall["pid"], stall["tid"], start, start + cycles)

        whole = self.visible_cycles()
        x, y, _ = self.script(LOCATE, *where)
        self.turn_wheel(x, y, -480)
        self.assertLess(self.visible_cycles(), whole / 2)
        x_after, y, colour = self.script(LOCATE, *where)
        self.assertAlmostEqual(x_after, x, delta=4)  # it zooms about the pointer
        self.assertEqual(colour, self.script("return page.timeline.painter.colour('pipe_barrier')"))

        self.click_at(x_after, y)
        self.assertEqual(self.texts("#source .picked .line-number"), [str(line)])
        self.assertIn("PipeBarrier<PIPE_MTE3>", self.find("#source .picked").text)
        self.assertIn(
            f"{cycles:,} cycles from {start:,} on {stall['pid']} MTE3", self.find("#selection").text
        )
        box, row = self.find("#source").rect, self.find("#source .picked").rect
        self.assertTrue(box["y"] < row["y"] < box["y"] + box["height"])

        self.find("#zoom-all").click()
        self.assertEqual(self.visible_cycles(), whole)

    def test_click_a_line_to_land_on_its_stall(self) -> None:
        self.open("run", GATHER_MASK, "--", "ROWS=256", "BLOCKS=2")
        line = line_of(GATHER_MASK.read_text(), "inputs.DeQue")
        self.script("page.source.pick(arguments[0])", {"file": str(GATHER_MASK), "line": line})
        stalls = self.read("report.json")["launches"][0]["stalls"]
        stalled = sum(
            each["cycles"] for each in stalls if (each["file"], each["line"]) == (str(GATHER_MASK), line)
        )
        self.assertEqual(self.texts("#source .picked td")[2], f"{stalled:,}")
        self.find("#source .picked .code").click()
        self.assertIn(f"wait_flag at {GATHER_MASK.name}:{line}", self.find("#selection").text)

    def test_a_vector_function_is_broken_down_by_line(self) -> None:
        self.open("run", KERNELS / "unaligned/registers_abs.asc", "-p", "950pr", "--", "ROWS=64", "BLOCKS=1")
        lines = self.read("report.json")["launches"][0]["vector_functions"]
        all_cycles = sum(sum(line["cycles"].values()) for line in lines)
        costliest = lines[0]
        largest = f"{100 * costliest['cycles'][costliest['bound']] / all_cycles:.1f}%"
        self.assertEqual(self.texts("#functions b")[0], largest)
        self.script("document.querySelector('#functions .link').click()")
        self.assertEqual(self.texts("#source .picked .code")[0].strip(), self.texts("#functions code")[0])

    def test_the_timeline_has_the_slices_of_the_trace(self) -> None:
        self.open(
            "run",
            KERNELS / "unaligned/abs_duplicate.asc",
            "--trace",
            "trace.json",
            "--",
            "ROWS=64",
            "BLOCKS=2",
        )
        traced = [
            [
                each["pid"],
                each["tid"],
                args["start"],
                args["start"] + args["cycles"],
                args["code"].replace("?", ":0"),
            ]
            for each in self.traced_slices()
            for args in [each["args"]]
        ]
        self.assertGreater(len(traced), 100)
        self.assertEqual(sorted(self.script(EVERY_SLICE)), sorted(traced))

    def test_the_panels_show_the_report(self) -> None:
        self.open("run", GATHER_MASK, "--advise", "--", "ROWS=256", "BLOCKS=2")
        launch = self.read("report.json")["launches"][0]
        self.assertEqual(self.find("#verdict").text, launch["verdict"]["text"])
        self.assertIn(launch["advice"][0]["message"], self.texts("#advice")[0])
        steps = self.script("return [...page.timeline.lanes.values()].flatMap((lane) => lane.path)")
        self.assertEqual(sum(step["to"] - step["from"] for step in steps), launch["cycles"])
        self.assertEqual(self.texts("#buffers td:nth-child(4)"), ["2", "2", "2", "1"])  # queues, pattern
        self.assertEqual(len(self.texts("#roofline circle")), 1)

    def test_the_stalls_that_are_called_critical_are_those_of_the_trace(self) -> None:
        self.open("run", GATHER_MASK, "--trace", "trace.json", "--", "ROWS=1024", "BLOCKS=2")
        marked = [
            [event["pid"], event["tid"], event["args"]["start"] + event["args"]["cycles"]]
            for event in self.read("trace.json")["traceEvents"]
            if event.get("cat") == "critical"
        ]
        self.assertGreater(len(marked), 20)
        self.assertEqual(sorted(self.script(CRITICAL_STALLS)), sorted(marked))

    def test_source_and_names_stay_text(self) -> None:
        (self.folder / MARKED_UP_FILE).write_text(PROGRAM)
        self.open("run", MARKED_UP_FILE, "--cce-auto-sync=off", "--", "race", status=1)
        self.assertIn(MARKUP, self.texts("#source")[0])
        self.assertIn(MARKUP, self.find("#findings").text)
        self.assertIn(MARKED_UP_FILE, self.texts("#file option"))
        self.assertEqual(self.texts("img"), [])
        self.assertEqual(self.find("#launch").get_attribute("value"), "1")  # the one with the race
        self.assertIn("256 bytes at 0x100", self.find("#buffers .memory button").get_attribute("title"))

    def test_a_run_that_times_out_still_has_a_timeline(self) -> None:
        (self.folder / "k.asc").write_text(PROGRAM)
        self.open("run", "k.asc", "--timeout", "1", "--trace-limit", "20000", "--", "endless", status=4)
        self.assertIn("timeout", self.find("#findings").text)
        self.assertIn("did not finish", self.find("#verdict").text)
        self.assertGreater(len(self.script(EVERY_SLICE)), 10000)

    def test_a_compile_error_is_the_page(self) -> None:
        (self.folder / "k.asc").write_text(
            "template <class T> int f() { return T::undeclared; }\nstruct S {};\nint x = f<S>();\n"
        )
        self.open("run", "k.asc", status=2)
        self.assertIn("undeclared", self.find("#findings").text)
        self.assertEqual(self.texts("#findings .caller"), ["called from k.asc:3"])
        self.assertFalse(self.find("#timeline").is_displayed())
