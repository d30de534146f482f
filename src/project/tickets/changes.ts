// Any words under `changes` allow writes, so words that forbid them must not be taken at face value. Every list here
// only takes a permission away.

const words = (list: string) =>
  new RegExp(`(?<![\\p{L}\\p{M}\\p{N}-])(?:${list.trim().split(/\s+/).join('|')})(?![\\p{L}\\p{M}\\p{N}-])`, 'u');

/** Ways to say "nothing", which leave a ticket read-only. */
const NOTHING =
  /^((false|none|nothing|null|nil|never|n\/a|read[- ]?only|not allowed|no (data |state )?(changes?|writes?)|nein|keine?|nichts|nur lesen)(?![\p{L}\d])|(no|na|n|off|tbd|todo)?\s*($|[,.;:()!–—-]))/iu;
const CHANGE_NOTHING =
  /^(please )?((do not|don'?t|must not) (change|modify|write|edit|touch|save) (anything|any data)( at all)?|(change|modify|write) nothing|make no changes)[.!]?$/;

const ENGLISH_REFUSAL = words(String.raw`
  not \w+n't dont doesnt cant cannot mustnt never nothing none neither nope nah forbid(den)? prohibited disallow(ed)?
  denied avoid refrain unchanged untouched unmodified unaltered intact immutable verboten hands.off as.is as.it.is
  as.they.are leave.*alone ^no ^zero ^0 ^without ^(ro|disabled?|deny|blocked|negative|unnecessary|empty|skip)$`);
const ONLY_READS = words(String.raw`
  (read|view|look|brows|observ|inspect|verif|check|display|watch|navigat)(e|es|s|y|ing|ion|ation|ication)?.?only
  (only|just|merely|purely).(for.)?(read|view|look|brows|observ|inspect|verif|check|watch|navigat)\w*
  ^(read|view|look|brows|observ)(s|e|es|ing)?(.around)?$ non.?(destructive|mutating|modifying) dry.run`);
const WRITING = String.raw`(chang|modif|writ|edit|alter|touch|sav|submit|mutat|updat|persist|side.effect)\w*`;
/** "Create an order with no items" is a permission, and "Browse with no changes" is not. */
const WITHOUT_WRITING = words(String.raw`(no|zero|without)\s(\w+\s){0,2}${WRITING}`);
/** "…and nothing needs undoing" is a remark, and "…but save nothing" is not. */
const ABOUT_ALL_WRITING = words(
  String.raw`${WRITING} (keep|leave|do|don't|delete|create|add|remove)\s(\w+\s){0,2}(any|no|every)thing ^nothing$`,
);
/** "…and change nothing else" limits the permission before it. */
const LIMITS_ONLY = words('else other others further more');

const FOREIGN_REFUSAL = [
  words(String.raw`
    nicht nichts nix kein(e[mnrs]?|erlei)? nie(mals)? unverändert untersagt schreibgeschützt nur.(lese|an[sg]|schau|prüf)\p{L}* lesend
    ne pas rien aucune? jamais interdite?s? lecture.seule inchangée?s? non
    nada ning[uú]n[oa]?s? nunca prohibid[oa]s? s[oó]lo.(de.)?(lectura|leer|ver|lettura|leggere) sola.lettura
    n[aã]o nenhuma? proibid[oa]s? (somente|apenas|só).(leitura|ler) niente nulla nessun[oa]? vietat[oaie]
    niet niets niks geen nooit alleen.lezen ongewijzigd inte inga inget ingen ingenting intet ikke aldrig aldri ej
    endast.läs\p{L}* kun.l[æe]s\p{L}* skrivskyddad skrivebeskyttet ei älä mitään vain.luku
    nic niczego [zż]adn\p{L}+ žádn\p{L}+ žiadn\p{L}+ brak tylko.(do.)?odczyt\p{L}* (jen|pouze).(pro.|ke.)?čtení nem[eě][nň]\p{L}*
    nem semmi\p{L}* nincs tilos csak.olvas\p{L}* nu nimic nici\p{L}* doar.citire ništa nemoj
    hiç\p{L}* hayır yok yasak değiştirme(yin|yiniz)? yapma(yın)? salt.okunur
    не нет ничего никак\p{L}+ нельзя запрещ\p{L}+ ні нічого жодн\p{L}+ немає нищо (только|тільки|лише).(для.)?(чт|чит|просм)\p{L}+
    δεν μην? όχι τίποτα καμία καμιά tidak jangan tiada hanya.baca không đừng chỉ.đọc huwag wala(ng)?
    لا بدون ممنوع عدم هیچ לא אל אין ללא אסור नहीं मत न না`),
  words(String.raw`^(ohne|sans|sin|sem|senza|zonder|utan|uden|uten|bez|без|fără|χωρίς|tanpa|nee|nej|nei)
    (ohne|sans|sin|sem|senza|zonder|utan|uden|uten|bez|без|fără|tanpa|no)\s(\p{L}+\s){0,2}(änder|ändr|ændr|endr|speicher|chang|modif|cambi|alter|wijzig|zmian|změn|измен|змін|perubah)\p{L}*`),
  /不|没有|沒有|无需|無需|禁止|勿|别改|只读|唯讀|只讀|仅查看|^[无無否]|[无無](修改|更改|变更|變更)|ない|なし|無し|ません|いいえ|専用|のみ閲覧|閲覧のみ|않|없|금지|마세요|마십시오|말 것|안 ?[함됨]|읽기 ?전용|ไม่|ห้าม|อย่า|[❌🚫⛔✗✘]/u,
];

const plain = (change: string) =>
  change
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[’‘`´]/g, "'")
    .replace(/[*_\s]+/g, ' ')
    .trim();

export function meansNothing(change: string): boolean {
  return NOTHING.test(change.replace(/^\P{L}+/u, '')) || CHANGE_NOTHING.test(plain(change));
}

/** The words by which an entry may forbid changes rather than allow them. */
export function refusalIn(change: string): string | undefined {
  // Quoted text is the name of something, unless it is all that there is.
  const unquoted = plain(change).replace(/"[^"]*"|[“„«「][^”“»」]*[”“»」]|(?<!\p{L})'[^']*'(?!\p{L})/gu, ' ');
  const text = (/\p{L}/u.test(unquoted) ? unquoted : plain(change)).replace(/^(no|not) more than\b/, '');
  const [first = '', ...later] = text
    .split(/[,;:.!()]|\s[-–—]\s|\s(?:but|and)\s/)
    .map((clause) => clause.trim())
    .filter(Boolean);
  const opensWithReading = /^(look|view|read|browse|open|check|verify|inspect|see|test)\b/.test(first);
  const doubtful = later.filter(
    (clause) => opensWithReading || (ABOUT_ALL_WRITING.test(clause) && !LIMITS_ONLY.test(clause)),
  );
  const found = [
    ...[first, ...doubtful].flatMap((clause) => [ENGLISH_REFUSAL.exec(clause), WITHOUT_WRITING.exec(clause)]),
    ONLY_READS.exec(first),
    ...later.map((clause) => (/only/.test(clause) ? ONLY_READS.exec(clause) : null)),
    ...FOREIGN_REFUSAL.map((pattern) => pattern.exec(text.trim())),
  ];
  return found.find(Boolean)?.[0];
}

/** The first entry that leaves it open whether the ticket may write, with the words that do so. */
export function ambiguousChange(changes: string[]): { index: number; words: string } | undefined {
  const allowsSome = !changes.every(meansNothing);
  for (const [index, change] of changes.entries()) {
    const contradicts = allowsSome && /\p{L}/u.test(change) && !LIMITS_ONLY.test(plain(change));
    const found = meansNothing(change) ? contradicts && change : refusalIn(change);
    if (found) return { index, words: found };
  }
  return undefined;
}
