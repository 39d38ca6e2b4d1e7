export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2230; --soft: #5b6577; --line: #dde1e8;
  --code: #f1f3f7; --accent: #2563c9; --good: #157a4a; --warning: #b45309; --error: #c22f2f; --info: #2563c9; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202b; --ink: #e6eaf1; --soft: #9aa5b8; --line: #323b4c;
    --code: #121720; --accent: #6ea8ff; --good: #55cc92; --warning: #f2a950; --error: #ff8080; --info: #6ea8ff; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 1080px; margin: auto; padding: 28px 20px 48px; }
h1 { margin: 2px 0 16px; font-size: 24px; line-height: 1.3; }
h2 { margin: 28px 0 10px; font-size: 18px; }
h3 { margin: 0; font-size: 16px; }
p { margin: 6px 0; }
pre, code, .node small { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: 12.5px; }
pre { margin: 4px 0; padding: 8px 10px; border-radius: 6px; background: var(--code); white-space: pre-wrap; user-select: all; }
summary { cursor: pointer; }
.brand { color: var(--accent); font-weight: 600; }
.soft, figcaption, summary, dt, th { color: var(--soft); font-size: 13px; font-weight: 400; }
.card { margin: 0 0 12px; padding: 14px 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.card > header { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: baseline; }
.warning { --tone: var(--warning); } .error { --tone: var(--error); } .info { --tone: var(--info); } .good { --tone: var(--good); }
.finding { border-left: 4px solid var(--tone); }
.finding .message { white-space: pre-wrap; }
.badge { padding: 0 8px; border-radius: 10px; font-size: 12px; font-weight: 600; color: var(--tone, var(--soft));
  background: color-mix(in srgb, var(--tone, var(--soft)) 14%, transparent); }
dl { display: flex; flex-wrap: wrap; gap: 4px 26px; margin: 8px 0; }
dd { margin: 0; font-weight: 600; font-variant-numeric: tabular-nums; }
.tiles { gap: 12px; margin: 0; } .tiles > div { flex: 1 1 130px; margin: 0; } .tiles dd { font-size: 20px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); gap: 12px 28px; margin-top: 10px; }
figure { margin: 0; min-width: 0; } figcaption { margin-bottom: 6px; }
.axis { display: flex; justify-content: space-between; gap: 12px; margin-top: 2px; font-size: 11px; } .axis > :last-child { white-space: nowrap; }
.histogram { display: flex; gap: 4px; font-size: 11px; text-align: center; white-space: nowrap; }
.histogram > div { flex: 1; min-width: 0; color: var(--soft); }
.column { display: flex; flex-direction: column; justify-content: flex-end; height: 120px; border-bottom: 1px solid var(--line); color: var(--ink); }
.column i { flex: none; border-radius: 3px 3px 0 0; background: var(--accent); }
.heat { display: grid; gap: 2px; }
.heat i, .scale { background: color-mix(in srgb, var(--accent) calc(var(--share) * 88% + 12%), transparent); border-radius: 2px; }
.heat i.empty { background: none; box-shadow: inset 0 0 0 1px var(--line); }
.scale { display: inline-block; width: 70px; height: 8px; background: linear-gradient(90deg, color-mix(in srgb, var(--accent) 12%, transparent), var(--accent)); }
.plan { overflow-x: auto; padding-bottom: 4px; }
.plan ul { display: flex; justify-content: center; margin: 0; padding: 0; list-style: none; }
.plan > ul { width: fit-content; margin: auto; }
.plan li { position: relative; display: flex; flex-direction: column; align-items: center; }
.plan li li { padding-top: 8px; } .plan li ul { position: relative; padding-top: 8px; }
.plan li li::after, .plan li ul::before { content: ""; position: absolute; top: 0; left: 50%; height: 8px; border-left: 2px solid var(--line); }
.plan li li::before { content: ""; position: absolute; inset: 0 0 auto; border-top: 2px solid var(--line); }
.plan li li:first-child::before { left: 50%; } .plan li li:last-child::before { right: 50%; }
.node { width: 300px; margin: 0 5px; padding: 5px 10px; border: 1px solid var(--tone, var(--line)); border-radius: 8px;
  background: color-mix(in srgb, var(--tone, var(--card)) 9%, var(--card)); font-size: 13px; }
.pair .node { width: 210px; }
.node b { margin-right: 6px; } .node small { display: block; color: var(--soft); font-size: 11px; line-height: 1.35; }
.time { height: 6px; margin: 4px 0 2px; border-radius: 3px; background: var(--line); }
.time i { display: block; height: 100%; min-width: 3px; border-radius: 3px; background: var(--accent); }
@media print { body { print-color-adjust: exact; } .card { break-inside: avoid; } }
`;
