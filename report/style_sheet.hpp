// The look of the HTML report. No verdict rests on colour alone.
#pragma once

#include <string_view>

namespace randassay::reporting {

inline constexpr std::string_view kStyleSheet = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --soft: #59636e; --paper: #fff; --shade: #f3f5f7;
  --rule: #d5dae0; --pass: #1a7f37; --fail: #cf222e; --inconclusive: #946200; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e8ee; --soft: #9aa4af; --paper: #12161c; --shade: #1c222b; --rule: #363e49;
    --pass: #46c05a; --fail: #ff6b63; --inconclusive: #dba52c; }
}
body { max-width: 70rem; margin: 2rem auto; padding: 0 1.25rem; color: var(--ink);
  background: var(--paper); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.45rem; font-weight: 600; }
h2 { margin: 2rem 0 .6rem; padding-bottom: .25rem; border-bottom: 1px solid var(--rule);
  font-size: 1.1rem; }
h3 { margin: 0; font-size: 1rem; }
ul { padding-left: 1.25rem; }
li { margin: .3rem 0; }
pre { margin: .3rem 0; padding: .5rem .75rem; border-radius: 6px; background: var(--shade);
  white-space: pre-wrap; user-select: all; }
.cause { margin: .6rem 0; padding: .1rem .9rem; border-left: 4px solid var(--fail);
  background: var(--shade); }
.cause p { margin: .5rem 0; }
.cause p:first-child { font-size: 1.1rem; }
.pass { color: var(--pass); }
.fail { color: var(--fail); }
.inconclusive, .accepted { color: var(--inconclusive); }
h1 span { margin-right: .4rem; padding: .05rem .6rem; border: 2px solid; border-radius: 6px; }
.soft, figcaption { color: var(--soft); }
table { border-collapse: collapse; }
th, td { padding: .3rem 1rem .3rem 0; text-align: left; vertical-align: top; }
th, .checks td:not(:last-child) { white-space: nowrap; }
.checks { width: 100%; }
.checks td { border-top: 1px solid var(--rule); }
.scroll { overflow-x: auto; }
.matrix th { padding: 0 .5rem 0 0; font-size: .8rem; font-weight: 400; vertical-align: middle; }
.matrix thead th { padding: 0 0 .4rem; vertical-align: bottom; }
.matrix thead span { writing-mode: vertical-rl; transform: rotate(180deg); }
.matrix tbody th { position: sticky; left: 0; background: var(--paper); }
.matrix td { min-width: 1.3rem; padding: 0; border: 1px solid var(--paper); font-size: .85rem;
  text-align: center; }
.matrix td[class] { background: color-mix(in srgb, currentColor 16%, transparent); }
.matrix td.fail { background: var(--fail); }
.matrix a { display: block; color: inherit; text-decoration: none; }
.matrix .fail a { color: var(--paper); }
:target { background: var(--shade); }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr));
  gap: 1.5rem 2rem; }
figure { margin: 0; break-inside: avoid; }
figcaption { font-size: .87rem; }
.key { margin-right: 1rem; white-space: nowrap; }
.key i { display: inline-block; width: .7em; height: .7em; margin-right: .35em;
  background: currentColor; }
svg text { fill: var(--soft); font-size: 12px; }
path { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round; }
.grid { color: var(--rule); stroke-width: .5; }
.frame { color: var(--rule); }
.band { color: #8795a740; fill: currentColor; }
.line { stroke-width: 1.5; }
.dots { stroke-width: 4; }
.outside { color: var(--fail); stroke-width: 5; }
.due { color: var(--soft); stroke-dasharray: 4 4; stroke-width: 1; }
.s0 { color: #2774d9; } .s1 { color: #d98a12; } .s2 { color: #13a085; }
.s3 { color: #9558d6; } .s4 { color: #56b4e9; } .s5 { color: #97803b; }
)css";

}  // namespace randassay::reporting
