export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b1f27; --soft: #596273; --rule: #dde1e8;
  --good: #17753a; --bad: #c0282d; --warn: #8f5f00; --info: #1f62c4; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --ink: #e5e8ee; --soft: #9aa4b5; --rule: #303846;
    --good: #55c47c; --bad: #f4797c; --warn: #e2b04a; --info: #74abf7; }
}
* { box-sizing: border-box; }
body { max-width: 58rem; margin: 0 auto; padding: 2rem 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 1.8rem 0 .5rem; font-size: 1.1rem; }
h3 { margin: 0; font-size: 1rem; }
p { margin: .3rem 0; }
a { color: var(--info); }
code { padding: .1em .35em; border-radius: 4px; background: var(--page); font: .85em ui-monospace, monospace; }
code.command { user-select: all; }
.reason { font-size: 1.1rem; }
.soft, .label, .axis, th { color: var(--soft); font-size: .85rem; font-weight: normal; }
.card { margin: .5rem 0; padding: .8rem 1rem; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); }
ul.card { padding-left: 2rem; }
.attention { border-left: 4px solid var(--warn); }
.tag, .bar { --tone: var(--warn); }
.done, .complete { --tone: var(--good); }
.rejected, .failed { --tone: var(--bad); }
.progress, .running { --tone: var(--info); }
.no-change { --tone: var(--soft); }
.tag { padding: 0 .55em; border: 1px solid; border-radius: 1em; color: var(--tone); font-size: .8em; white-space: nowrap; }
.track { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); margin: .35rem 0; }
.label b { display: block; color: var(--ink); }
.lane { position: relative; height: 1.5rem; border-radius: 3px; background: var(--page); }
.bar { position: absolute; height: 100%; min-width: 2px; overflow: hidden; border-radius: 3px; background: var(--tone);
  color: var(--card); font-size: .75rem; line-height: 1.5rem; text-align: center; text-decoration: none; }
.bar.rejected { background: repeating-linear-gradient(135deg, transparent 0 5px, #0003 5px 8px) var(--tone); }
.bar i { position: absolute; inset: 0 0 0 auto; background: var(--card); opacity: .55; }
svg { width: 100%; height: 5rem; margin-top: .4rem; border: solid var(--rule); border-width: 0 0 1px 1px; }
.line { fill: none; stroke: var(--info); stroke-width: 2; vector-effect: non-scaling-stroke; }
.area { fill: var(--info); opacity: .13; }
.axis { display: flex; justify-content: space-between; }
.legend { text-align: right; }
.attempt { margin-top: .5rem; padding-top: .5rem; border-top: 1px solid var(--rule); }
.attempt:target { outline: 2px solid var(--info); outline-offset: 3px; }
.pictures { display: flex; flex-wrap: wrap; gap: .6rem; align-items: flex-start; margin: .5rem 0; }
figure { max-width: 100%; margin: 0; color: var(--soft); font-size: .8rem; cursor: zoom-in; }
figure img { display: block; max-width: 100%; max-height: 14rem; border: 1px solid var(--rule); border-radius: 4px; }
figure:focus { cursor: default; }
figure:focus img { max-height: none; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; }
.card:has(table) { overflow-x: auto; }
th, td { padding: .2rem .4rem; text-align: left; }
tr > :nth-child(n + 3) { text-align: right; font-variant-numeric: tabular-nums; }
@media (max-width: 34rem) { .axis :nth-child(even) { display: none; } .bar { font-size: 0; } table { font-size: .8rem; } }
`;
