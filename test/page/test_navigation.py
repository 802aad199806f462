"""Moving about a run's page, in a window of 1280 by 720: its lists, links and keys."""

from typing import Any

from browser import BrowserTest, line_of
from selenium.webdriver.common.keys import Keys

# The first launch is sound, and its first block has the most work. An argument puts a mistake in the second.
SOURCE = """#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__aicore__ inline void copy_through(GlobalTensor<float> global, int count) {
  LocalTensor<float> local(TPosition::VECIN, 0, 4096);
  DataCopy(local, global, count);  // the load
  PipeBarrier<PIPE_ALL>(); Abs(local, local, count); PipeBarrier<PIPE_V>(); Abs(local, local, count);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, local, count);  // the store
  PipeBarrier<PIPE_ALL>();
}
__global__ __vector__ void kernel(GM_ADDR x, char how) {
  GlobalTensor<float> all;
  all.SetGlobalBuffer((__gm__ float*)x);
  if (GetBlockIdx() == 7) return;
  for (int round = 0; round < (GetBlockIdx() == 0 ? 6 : 2); ++round) {
    copy_through(all[GetBlockIdx() * 4096], 4096);  // the call
  }
  LocalTensor<float> local(TPosition::VECIN, 0, 4096);
  if (how == 'r' && GetBlockIdx() == 3) DataCopy(all[8 * 4096], local, 512);  // one writer
  if (how == 'r' && GetBlockIdx() == 6) DataCopy(all[8 * 4096], local, 512);  // another writer
  if (how == 'd' && GetBlockIdx() == 5) WaitFlag<HardEvent::MTE2_S>(EVENT_ID0);
}
int main(int, char** argv) {
  void* x = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&x, 9 * 16384, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 9 * 16384, 0, 9 * 16384);
  kernel<<<8, nullptr, nullptr>>>((uint8_t*)x, 0);
  kernel<<<7, nullptr, nullptr>>>((uint8_t*)x, argv[1][0]);
}
"""

PICKED = """
  const { picked } = page.timeline;
  if (!picked) return null;
  const { lane, index } = picked;
  const { name, line } = page.search.shapeOf(picked);
  const { top, height } = page.timeline.boundsOf(picked);
  const isInView = lane.to[index] > page.timeline.from && lane.from[index] < page.timeline.to &&
    top >= Timeline.AXIS && top + height <= page.timeline.box.clientHeight;
  return { core: lane.core, pipe: lane.pipe, start: lane.from[index], name, line, isInView };
"""

PICKED_POINT = """
  const { left, top, width } = page.timeline.boundsOf(page.timeline.picked);
  const canvas = page.timeline.canvas.getBoundingClientRect();
  return [Math.round(canvas.left + left + width / 2), Math.round(canvas.top + top + 5)];
"""

DIMMED_LINES = """
  const { shapes, categoryOfShape, states } = page.timeline.painter;
  return shapes.filter((_, index) => categoryOfShape[index] >= states.length).map((shape) => shape.line);
"""

LOAD, STORE, CALL = (line_of(SOURCE, text) for text in ("the load", "the store", "the call"))
BARRIERS = line_of(SOURCE, "PIPE_V")


class NavigationTest(BrowserTest):
    def run_kernel(self, how: str = "sound", *options: str, status: int = 0) -> Any:
        """Returns the report of the launch that the page opens on."""
        (self.folder / "k.asc").write_text(SOURCE)
        self.open("run", "k.asc", "--cce-auto-sync=off", *options, "--", how, status=status)
        return self.read("report.json")["launches"][int(self.find("#launch").get_attribute("value"))]

    def picked(self) -> Any:
        return self.script(PICKED)

    def view(self) -> tuple[float, float]:
        """The first cycle in view, and how many there are."""
        start, end = self.script("return [page.timeline.from, page.timeline.to]")
        return start, end - start

    def chosen(self, selector: str) -> str:
        return self.texts(f"{selector} option:checked")[0]

    def follow(self, link: Any) -> None:
        self.script("arguments[0].scrollIntoView({block: 'center'})", link)
        link.click()

    def source_row(self, line: int) -> dict[str, str]:
        self.script("page.source.pick({file: 'k.asc', line: arguments[0]})", line)
        return dict(zip(self.texts("#source th")[:4], self.texts("#source .picked td"), strict=False))

    def test_keys_work_after_a_list_was_used(self) -> None:
        self.run_kernel()
        for selector in ("#launch", "#core", "#file"):
            self.find("#zoom-all").click()
            self.script("page.pickLine({file: 'k.asc', line: arguments[0]})", LOAD)
            self.script("page.timeline.setRange(0, 1e9); byId(arguments[0]).focus()", selector[1:])
            whole, choice = self.view(), self.chosen(selector)
            self.press("w", "W")
            zoomed = self.view()
            self.assertAlmostEqual(zoomed[1], whole[1] / 1.5**2, places=3)
            self.press("d")
            self.assertGreater(self.view()[0], zoomed[0])
            self.press("a", "s", "s", Keys.ESCAPE)
            self.assertAlmostEqual(self.view()[1], whole[1], places=3)
            self.assertIsNone(self.picked())
            self.assertEqual(self.chosen(selector), choice)

    def test_the_list_of_cores_follows_the_view(self) -> None:
        self.run_kernel()
        self.assertEqual(self.chosen("#core"), "core0.veccore0 (on path)")
        self.script("byId('lanes').scrollTop = page.timeline.rows.indexOf('core1.veccore1') * Timeline.ROW")
        self.assertEqual(self.chosen("#core"), "core1.veccore1")
        self.choose("#core", 6)  # too low to reach the top
        self.assertEqual(self.chosen("#core"), "core3.veccore0")
        self.follow(self.find("#path .link"))
        self.assertEqual(self.chosen("#core"), "core0.veccore0 (on path)")

    def test_the_lists_agree_with_the_data_after_back_and_a_reload(self) -> None:
        self.run_kernel()
        other = 1 - int(self.find("#launch").get_attribute("value"))
        self.choose("#launch", other)
        self.choose("#core", 3)
        self.driver.get("about:blank")
        for come_back in (self.driver.back, self.driver.refresh):
            come_back()
            self.assertIn(f"launch {other}:", self.chosen("#launch"))
            self.assertIn(f"{[8, 7][other]} blocks", self.find("#figures").text)
            self.assertIn(self.script("return page.timeline.coreInView"), self.chosen("#core"))

    def test_each_stall_links_to_its_own_pipe_and_cause_in_view(self) -> None:
        stalls = self.run_kernel()["stalls"]
        stalls.sort(key=lambda stall: -stall["critical_cycles"])
        self.assertGreater(len({stall["pipe"] for stall in stalls if stall["line"] == BARRIERS}), 1)
        for stall, row in zip(stalls, self.find_all("#stalls tr:has(td)"), strict=True):
            waiter, awaited = row.find_elements("css selector", ".link")
            self.follow(waiter)
            picked = self.picked()
            self.assertEqual(
                [picked[key] for key in ("pipe", "name", "line", "isInView")],
                [stall["pipe"], stall["cause"], stall["line"], True],
            )
            self.assertEqual("critical" in self.find("#selection").text, stall["critical_cycles"] > 0)
            for selector in ("#timeline", "#selection", "#source .picked", "#stalls .picked"):
                self.assertTrue(self.is_on_screen(selector), selector)
            self.follow(awaited)
            picked = self.picked()
            self.assertEqual(
                [picked["pipe"], picked["line"]], [stall["waited_for"][key] for key in ("pipe", "line")]
            )

    def test_each_line_of_the_path_links_to_its_own_pipe_on_the_path(self) -> None:
        steps = [step for step in self.run_kernel()["critical_path"][:10] if step["file"]]
        self.assertGreater(len({step["pipe"] for step in steps if step["line"] == BARRIERS}), 1)
        for step, link in zip(steps, self.find_all("#path .link"), strict=True):
            self.follow(link)
            picked = self.picked()
            self.assertEqual(
                [picked[key] for key in ("core", "pipe", "line")],
                ["core0.veccore0", step["pipe"], step["line"]],
            )

    def test_a_race_comes_first_marks_both_lines_and_links_to_each_core(self) -> None:
        self.run_kernel("race")
        report = self.read("report.json")
        (race,) = report["findings"]
        self.assertEqual((race["kind"], race["severity"]), ("race", "warning"))
        self.assertTrue(self.is_on_screen("#findings .badge"))
        self.assertIn("launch 1:", self.chosen("#launch"))
        self.choose("#launch", 0)
        for site, link in zip(race["sites"], self.find_all("#findings .site > .link"), strict=True):
            self.follow(link)
            self.assertIn("launch 1:", self.chosen("#launch"))
            picked = self.picked()
            self.assertEqual(*([each[key] for key in ("core", "pipe", "line")] for each in (picked, site)))
        marked = self.texts("#source tr:has(+ .remark.warning) .line-number")
        self.assertEqual(marked, [str(line_of(SOURCE, text)) for text in ("one writer", "another writer")])

    def test_zooming_keeps_the_selection_in_view(self) -> None:
        self.run_kernel()
        self.script("page.pickLine({file: 'k.asc', line: arguments[0]}, {pipe: 'MTE2'})", LOAD)
        self.find("#zoom-all").click()
        before, dimmed = self.picked(), self.script(DIMMED_LINES)
        self.assertIn(STORE, dimmed)
        x, y = self.script(PICKED_POINT)
        self.click_at(x, y, twice=True)
        self.assertEqual((self.picked(), self.script(DIMMED_LINES)), (before, dimmed))
        self.find("#zoom-all").click()
        whole = self.view()
        self.press(*"wwww")
        for _ in range(3):
            self.find("#zoom-in").click()
        self.assertLess(self.view()[1], whole[1] / 20)
        self.assertEqual(self.picked(), before)

    def test_the_keyboard_picks_lines_and_slices(self) -> None:
        self.run_kernel()
        self.script("page.source.pick({file: 'k.asc', line: arguments[0]}); byId('file').focus()", LOAD)
        self.press(Keys.TAB, Keys.DOWN)
        first = self.picked()
        self.assertEqual(first["line"], BARRIERS)
        self.press(Keys.ENTER)
        self.assertEqual(self.picked()["line"], BARRIERS)
        self.assertNotEqual(self.picked()["start"], first["start"])

        self.press(Keys.ESCAPE)
        self.script("byId('zoom-all').focus()")
        self.press(Keys.TAB, Keys.DOWN, Keys.DOWN)
        load = self.picked()
        self.assertEqual((load["core"], load["pipe"]), ("core0.veccore0", "MTE2"))
        self.assertEqual(self.texts("#source .picked .line-number"), [str(LOAD)])
        self.press(Keys.LEFT)
        self.assertLess(self.picked()["start"], load["start"])
        self.press(Keys.RIGHT)
        self.assertEqual(self.picked(), load)

    def test_a_heading_means_the_same_in_every_table(self) -> None:
        launch = self.run_kernel()
        row = self.source_row(STORE + 1)
        (stall,) = (each for each in launch["stalls"] if each["line"] == STORE + 1)
        self.assertEqual(row["critical"], f"{stall['critical_cycles']:,}")
        self.assertEqual(self.texts("#stalls th")[0], "critical")
        self.assertIn(row["critical"], self.texts("#stalls td:first-child"))
        self.assertNotIn("on path", self.texts("#stalls th"))

    def test_a_line_is_credited_with_what_it_calls(self) -> None:
        launch = self.run_kernel()
        inside = range(line_of(SOURCE, "__aicore__"), line_of(SOURCE, "__global__"))
        on_path = sum(step["cycles"] for step in launch["critical_path"] if step["line"] in (*inside, CALL))
        stalled = sum(stall["cycles"] for stall in launch["stalls"] if stall["line"] in inside)
        row = self.source_row(CALL)
        self.assertEqual((row["on path"], row["stalled"]), (f"{on_path:,}", f"{stalled:,}"))
        self.find("#source .picked .line-number").click()
        self.assertIn(self.picked()["line"], inside)
        self.assertFalse({LOAD, STORE} & set(self.script(DIMMED_LINES)))

    def test_the_verdict_quotes_the_table_which_leaves_idle_cores_out(self) -> None:
        self.run_kernel()
        self.choose("#launch", 0)
        working = self.read("report.json")["launches"][0]["cores"][:7]
        busy = sum(core["pipes"]["SCALAR"]["busy"] for core in working) / sum(
            core["cycles"] for core in working
        )
        rows = dict(
            zip(self.texts("#pipes td:first-child"), self.texts("#pipes td:nth-child(2)"), strict=True)
        )
        self.assertEqual(rows["SCALAR"], f"{busy:.1%}")
        self.assertIn("1 of the 8 cores", self.texts("#pipes")[0])
        verdict = self.find("#verdict").text
        self.assertTrue(any(pipe in verdict and share in verdict for pipe, share in rows.items()), verdict)

    def test_a_deadlock_is_neither_hidden_nor_in_want_of_advise(self) -> None:
        self.run_kernel("deadlock", "--advise", status=1)
        self.assertEqual(self.texts("#stalls td")[0], "never ended")
        self.assertNotIn("--advise", self.texts("#advice")[0])
        self.assertIn("error", self.texts("#advice")[0])
        self.follow(self.find("#findings .link"))
        self.assertEqual([self.picked()[key] for key in ("core", "name")], ["core2.veccore1", "wait_flag"])

    def test_advice_is_shown_whole_and_says_how_sure_it_is(self) -> None:
        self.run_kernel()
        place = {"file": "k.asc", "line": LOAD}
        edit = place | {"lines": [place], "message": "A long message. " * 20, "saves_cycles": 1234}
        fields = {
            "advice": [
                edit | {"basis": "estimate", "held_by": [place | {"line": STORE}]},
                edit | {"basis": "unknown", "saves_cycles": 0},
            ],
            "overlap_floor": {"cycles": 4321, "limit": "VECTOR"},
            "untried": [place | {"kind": "bank_conflict"}],
        }
        self.script("page.showLaunch({...page.launch, ...arguments[0]})", fields)
        text = self.texts("#advice")[0]
        for part in (
            "about 1,234",
            f"Held back by k.asc:{STORE}",
            "not known",
            "4,321",
            "Not tried: bank_conflict",
        ):
            self.assertIn(part, text)
        self.assertTrue(self.is_on_screen("#advice .entry"))
        self.assertTrue(self.script("return byId('advice').scrollHeight <= byId('advice').clientHeight"))
