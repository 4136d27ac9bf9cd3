/**
 * A game changes these through the `--savekit-` properties, and through `::part()`, which outweighs all of them.
 * The menu's own properties start with `--_`, so that they hide none of the page's.
 */
export const STYLES: string = /* css */ `
:host {
  --_background: var(--savekit-background, #171c2b);
  --_text: var(--savekit-text, #eef1f8);
  --_accent: var(--savekit-accent, #ffc857);
  --_on-accent: var(--savekit-on-accent, #201700);
  --_good: var(--savekit-good, #6ee7a8);
  --_warning: var(--savekit-warning, #ffc857);
  --_problem: var(--savekit-problem, #ff9c94);
  --_radius: var(--savekit-radius, 10px);
  --_surface: color-mix(in srgb, var(--_text) 6%, var(--_background));
  --_line: color-mix(in srgb, var(--_text) 24%, var(--_background));
  --_muted: color-mix(in srgb, var(--_text) 72%, var(--_background));
  display: inline-block;
  font: var(--savekit-font, 1rem/1.4 system-ui, sans-serif);
}
* { box-sizing: border-box; }
:host([hidden]), [hidden] { display: none !important; }
h2, h3, p, ul { margin: 0; padding: 0; }
[data-tone=idle] { --_tone: var(--_muted); }
[data-tone=good] { --_tone: var(--_good); }
[data-tone=warning] { --_tone: var(--_warning); }
[data-tone=problem] { --_tone: var(--_problem); }

[part~=button], [part~=input] {
  min-height: 44px; padding: 0 1em; font: inherit; color: var(--_text);
  border: 1px solid var(--_line); border-radius: var(--_radius);
}
[part~=button] { min-width: 44px; background: var(--_surface); cursor: pointer; touch-action: manipulation; }
[part~=primary] { color: var(--_on-accent); background: var(--_accent); border-color: var(--_accent); font-weight: 600; }
[part~=danger] { color: var(--_problem); border-color: currentColor; }
@media (hover: hover) { [part~=button]:hover { filter: brightness(1.15); } }
[part~=input] { flex: 1; width: 100%; min-width: 0; padding: 0 .75em; background: var(--_background); }
[part~=input][aria-invalid=true] { border-color: var(--_problem); }
:focus { outline: none; }
:is(button, input):is(:focus-visible, [data-gamepad] :focus) { outline: 3px solid var(--_text); outline-offset: 2px; }

[part~=bar], [part~=state], [part~=actions], [part~=answers], [part~=toolbar], [part~=form] {
  display: flex; flex-wrap: wrap; align-items: center; gap: .5em;
}
[part~=bar] { gap: .25em 1em; justify-content: end; }
[part~=indicator] { display: flex; align-items: baseline; gap: .5em; font-size: .875em; }
[part~=indicator]::before { content: ''; flex: none; width: .6em; height: .6em; border-radius: 50%; background: var(--_tone); }
[part~=state] { flex: 1 1 auto; }
[part~=state] [part~=indicator] { flex: 1 1 9em; max-width: fit-content; }
[part~=notice] { color: var(--_tone); overflow-wrap: anywhere; }
[part~=toast] {
  position: fixed; z-index: 2147483647; inset: auto 1em 1.5em; width: fit-content; max-width: min(36em, 100% - 2em);
  margin: auto; pointer-events: none;
}
[part~=toast]:not(:empty) {
  padding: .75em 1em; color: var(--_text); background: var(--_background);
  border: 2px solid var(--_tone); border-radius: var(--_radius);
}

[part~=dialog] {
  max-width: calc(100% - 1em); max-height: calc(100% - 1em); padding: 0; color: var(--_text); background: var(--_background);
  border: 1px solid var(--_line); border-radius: calc(var(--_radius) * 1.5); text-align: start; white-space: normal;
  pointer-events: auto; overscroll-behavior: contain; scrollbar-color: var(--_line) transparent;
}
[part~=dialog]::backdrop { background: var(--savekit-backdrop, #000a); }
[part~=menu] { width: 46em; height: 44em; }
[part~=menu][open] { display: flex; flex-direction: column; }
[part~=title] { font-size: 1.25em; overflow-wrap: anywhere; }
[part~=head] { display: flex; align-items: center; gap: .75em; padding: .75em 1em; border-bottom: 1px solid var(--_line); }
[part~=head] [part~=title] { flex: 1; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
[part~=body] { flex: 1; min-height: 6em; padding: 1em; overflow-y: auto; overscroll-behavior: contain; scroll-padding: 4.5em; }
[part~=foot] { max-height: 45%; overflow-y: auto; flex: none; display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.5em; padding: .5em 1em; border-top: 1px solid var(--_line); }
[part~=foot] [part~=notice] { width: 100%; }
[part~=foot] [part~=notice]:not(:empty), [part~=state] { padding: .25em 0; }
[part~=foot]:not(:has([part~=state], [part~=notice]:not(:empty))) { padding: 0; border: 0; }

[part~=page], [part~=cards] { display: grid; grid-template-columns: minmax(0, 1fr); gap: .75em; list-style: none; }
[part~=toolbar] { align-items: start; }
[part~=form] { flex: 1 1 18em; row-gap: 0; }
[part~=label] { flex: 1; display: flex; align-items: center; gap: .5em; color: var(--_muted); }
[part~=form] [part~=problem] { width: 100%; }
[part~=form] [part~=problem]:not(:empty) { margin-top: .5em; }
[part~=hint] { flex: 1 1 12em; align-self: center; color: var(--_muted); }
[part~=subtitle] { margin-top: .5em; font-size: 1em; }
[part~=empty]:not(:empty) { padding: 2em 1em 1em; color: var(--_tone, var(--_muted)); text-align: center; }
[part~=remedies] { justify-content: center; }
[part~=problem] { color: var(--_problem); }
:is([part~=hint], [part~=badge], [part~=cards], [part~=games], [part~=page] > [part~=empty]):empty { display: none; }

[part~=card], [part~=game] { padding: .625em; background: var(--_surface); border-radius: var(--_radius); }
[part~=card] { position: relative; display: flex; flex-wrap: wrap; align-items: center; gap: .625em; }
[part~=summary] { flex: 1 1 18em; min-width: 0; display: flex; align-items: center; gap: .75em; }
[part~=thumbnail] {
  flex: none; width: 8em; aspect-ratio: 8 / 5; display: grid; place-items: center; overflow: hidden;
  color: var(--_muted); background: var(--_background); border-radius: calc(var(--_radius) * .6);
}
canvas { width: 100%; }
[part~=about] { min-width: 0; }
[part~=name], [part~=description] {
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; width: fit-content; overflow: hidden; overflow-wrap: anywhere;
}
[part~=name] { font-size: 1em; }
[part~=description], [part~=facts] { font-size: .875em; }
[part~=facts] { display: flex; flex-wrap: wrap; column-gap: .6em; color: var(--_muted); }
/* It comes and goes with each sync, so it takes no room. */
[part~=badge] {
  position: absolute; inset-block-start: -.75em; inset-inline-end: 1em; padding: 0 .5em; font-size: .75em;
  color: var(--_warning); background: var(--_background); border: 1px solid; border-radius: var(--_radius);
}

[part~=question] { width: 36em; padding: 1.25em; }
[part~=question][open] { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1em; }
[part~=text] { overflow-wrap: anywhere; }
[part~=games] { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: .625em; }
[part~=game] { display: flex; flex-direction: column; justify-content: space-between; gap: .625em; }
[part~=game] [part~=summary] { flex: none; }
[part~=game]:not(:only-child) [part~=summary] { flex-direction: column; align-items: stretch; }
[part~=game]:not(:only-child) [part~=thumbnail] { width: auto; }
[part~=game] [part~=button] { padding: .375em .5em; }
[part~=answers] { justify-content: end; }

@media (max-width: 40em) {
  [part~=menu] { height: 100%; }
  [part~=question] { padding: .875em; }
  [part~=body], [part~=head], [part~=foot] { padding-inline: .75em; }
  [part~=thumbnail] { width: 6.5em; }
  [part~=actions], [part~=actions] > *, [part~=answers] > * { flex: 1 1 auto; }
  [part~=button] { padding-inline: .5em; }
}
@media (max-height: 32em) {
  [part~=head] { padding-block: .25em; }
  [part~=body] { scroll-padding: 1em; }
  [part~=question] { width: 46em; padding: .875em; }
  [part~=game]:not(:only-child) [part~=summary] { flex-direction: row; }
  [part~=game]:not(:only-child) [part~=thumbnail] { width: 40%; align-self: start; }
  [part~=question][open] { gap: .5em; }
}
@media (forced-colors: active) {
  [part~=card], [part~=game] { border: 1px solid; }
}
`;
