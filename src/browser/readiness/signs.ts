/** What says that a page has not finished. These may delay or withhold a verdict, and never grant one. */
export const LOADING_SIGNS = {
  words: 'loading|fetching|saving|please wait|lädt|wird geladen|chargement|cargando',
  /** Headings of error pages. */
  denials:
    'not found|(does not|doesn.t) exist|(access|permission) denied|went wrong|error (has )?occurred|(server|application|unexpected) error|nicht gefunden|existiert (noch )?nicht|zugriff verweigert|schief ?gelaufen|fehler (ist )?aufgetreten|introuvable|erreur est survenue|no encontrada|salió mal',
  /** Elements that stand in for content. */
  busy: '[aria-busy=true],[class*=skeleton i]',
  /** Elements that often do, and are sometimes a lasting part of a page. */
  spinners: '[role=progressbar],[class*=spinner i],[class*=loading i]',
};

export type LoadingSigns = typeof LOADING_SIGNS;
