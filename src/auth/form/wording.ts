// The words by which a login is told from its neighbours: English and German, and the commonest of a few other languages.

const anyOf = (alternatives: string): RegExp => new RegExp(`(?<!\\p{L})(${alternatives})(?!\\p{L})`, 'iu');

export const LOG_IN = anyOf(
  'log ?-?(in|on)|sign ?-?(in|on)|anmelden|anmeldung|einloggen|connexion|se connecter|iniciar sesión|inloggen|accedi|entrar|unlock|entsperren',
);
export const LOGIN_URL = /log[-_]?(in|on)|sign[-_]?(in|on)|anmeld|\/(sso|oauth2?|auth|authorize|sessions?\/new)\b/i;
export const LOG_OUT = /log[-_ ]?(out|off)|sign[-_ ]?(out|off)|abmeld|auslogg|déconnexion/i;
export const PROCEED = anyOf(
  'next|continue|submit|verify|confirm|authenticate|enter|go|ok|weiter|fortfahren|bestätigen|prüfen|absenden|continuer|suivant',
);
export const SIGN_UP = anyOf(
  'sign ?-?up|register|registration|join|create|free trial|registrier\\p{L}*|(konto )?erstellen|neues konto|inscription|s.inscrire',
);
/** Forms with a name or password field that do something other than sign in. */
export const OTHER_PURPOSE = anyOf(
  'newsletter|subscribe|mailing list|abonnieren|search|suchen?|reset|recover|forgot\\p{L}*|zurücksetzen|vergessen|change|update|save|delete|invite|ändern|speichern|löschen|contact|kontakt',
);
export const MARGINAL_FIELD = anyOf('q|query|search|suchen?|suchbegriff|filter|newsletter');
/** Buttons that sit in a login form without sending it. */
export const BESIDE_THE_POINT = anyOf(
  'show|hide|reveal|toggle|clear|cancel|back|forgot\\p{L}*|help|resend|passkey|magic link|anzeigen|verbergen|abbrechen|zurück|vergessen|hilfe',
);
export const USERNAME = anyOf(
  'user ?(name|id)?|e ?-?mail\\p{L}*|log ?in|identifi\\p{L}*|account|benutzer\\p{L}*|nutzer\\p{L}*|kennung|anmeldename|usuario|utilisateur',
);
export const ONE_TIME_CODE = anyOf(
  't?otp|2 ?fa|mfa|one.?time|two.?(factor|step)|2.?step|second factor|authenticator|(verification|authentication|security) code|\\d.digit|einmal\\p{L}*|zwei.?faktor\\p{L}*|(bestätigungs|sicherheits)code',
);
export const CODE = anyOf('code|passcode|token|pin');
export const PROVIDER = anyOf('with|using|via|mit|über|sso|single sign.?on|saml|openid|oidc');
export const OWN_CREDENTIALS = anyOf('password|passwort|e-?mail|username|credentials');
export const COMPANY_PROVIDER = anyOf('sso|single sign.?on|saml|openid|oidc|okta|keycloak|company');

export const CONSENT_PAGE =
  /consent|oauth|authori[sz]e|wants (to )?access|would like to|requesting|stay signed in|angemeldet bleiben|zugreifen|autorisier/i;
export const CONSENT =
  /^(allow|authori[sz]e|accept|approve|grant|agree|i agree|continue|yes|erlauben|zulassen|autorisieren|akzeptieren|zustimmen|weiter|ja)(?!\p{L})/iu;
export const LATER = /^(skip( for now)?|not now|(maybe|remind me) later|überspringen|später|jetzt nicht)$/i;
export const FEWEST_COOKIES = anyOf('reject|decline|necessary|essential|ablehnen|notwendige\\p{L}*|refuser');
export const ANY_COOKIES = anyOf(
  'accept|agree|allow|got it|ok|okay|understand|close|akzeptieren|zustimmen|einverstanden|verstanden|accepter',
);
export const COMPLAINT =
  /invalid|incorrect|wrong|fail|denied|locked|disabled|too many|error|unknown|expired|sorry|not (valid|match|recogni|found)|falsch|ungültig|fehl|gesperrt/i;
