# Gitea. Copy this folder to .qa/ and set baseUrl. A password may also be an op:// reference.
baseUrl: http://127.0.0.1:3000

roles:
  maintainer:
    username: maintainer
    password: env:GITEA_MAINTAINER_PASSWORD
    login: { url: /user/login }
    signedIn: { url: /user/settings, text: maintainer@gitea.test }

  reporter:
    username: reporter
    password: env:GITEA_REPORTER_PASSWORD
    login: { url: /user/login }
    signedIn: { url: /user/settings, text: reporter@gitea.test }
