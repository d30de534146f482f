// Each function is sent to the page as text, so it may use nothing from around it. Nor may it have a named inner
// function, which some compilers wrap in a helper that the page lacks.

export interface CoverFacts {
  /** It warns, or asks for a password: closing it would hide a fault. */
  isAlarm: boolean;
  /** Without scripts and styles, inside its bare ancestors, so that a locator can still be tried once it is gone. */
  html: string;
}

export function factsOf(cover: Element): CoverFacts {
  const ALARM = '[role=alertdialog],[role=alert],[class*=error i],[id*=error i],input[type=password]';
  const inert = document.implementation.createHTMLDocument();
  const whole = __qa.lineage(cover).reduce<Element | undefined>((inner, one) => {
    if (one.matches('html,body')) return inner;
    const copy = inert.importNode(one, !inner);
    if (inner) copy.append(inner);
    return copy;
  }, undefined)!;
  for (const script of whole.querySelectorAll('script,style,iframe,meta')) script.remove();
  return {
    isAlarm: [cover, ...cover.querySelectorAll(ALARM)].some(
      (one) => one.matches(ALARM) && (one.matches('input') || one.textContent.trim() !== '') && __qa.isVisible(one),
    ),
    html: whole.outerHTML,
  };
}

/** The control that does nothing but close it. One that agrees to something, such as "OK" or "Accept", is none. */
export function closerOf(cover: Element): Element | undefined {
  const CLOSES =
    /^(?:[×✕✖x]|(?:close|dismiss|skip|(?:end|exit) (?:the )?tour)\b(?: (?:the|this|for|now|tour|tutorial|intro|guide|walkthrough|onboarding|dialog|modal|popup|banner|window|message|announcement))*|got it|not now|(?:maybe |remind me )?later|no,? thanks?(?: you)?|reject all(?: cookies)?|schlie(?:ß|ss)en|überspringen|später|fermer|passer|ignorer|plus tard|cerrar|omitir|ahora no)[.!]?$/i;
  const controls = cover.querySelectorAll<HTMLElement>('button,a,[role=button],input[type=button],[class*=close i]');
  return [...controls].find((one) => {
    const leadsAway = !/^(#|javascript:|$)/.test(one.getAttribute('href') ?? '');
    const names = [one.ariaLabel, one.innerText, one.getAttribute('value'), one.getAttribute('title')];
    const name = names.map((text) => text?.replace(/\s+/g, ' ').trim()).find(Boolean);
    const closes = name ? CLOSES.test(name) : one.matches('[class*=close i]');
    return closes && !leadsAway && __qa.isVisible(one);
  });
}
