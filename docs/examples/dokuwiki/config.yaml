# A DokuWiki that needs a login. Copy this folder to .qa/ and set baseUrl. A password may also be an op:// reference.
baseUrl: http://127.0.0.1:8080

roles:
  editor:
    username: editor
    password: env:WIKI_EDITOR_PASSWORD
    login: { url: /doku.php }
    signedIn: { url: /doku.php, text: 'Logged in as: Editor' }

  reader:
    username: reader
    password: env:WIKI_READER_PASSWORD
    login: { url: /doku.php }
    signedIn: { url: /doku.php, text: 'Logged in as: Reader' }

guard:
  allow:
    # Search suggestions are read by POST, from the address that also locks pages and saves drafts.
    - { method: POST, path: /lib/exe/ajax.php, body: call=qsearch }
