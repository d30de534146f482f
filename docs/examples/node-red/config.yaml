# Node-RED with adminAuth. Copy this folder to .qa/ and set baseUrl. The password may also be an op:// reference.
baseUrl: http://127.0.0.1:1880

roles:
  admin:
    username: admin
    password: env:NODE_RED_PASSWORD
    login: { url: / }
    signedIn: { url: /, selector: '#red-ui-header-button-deploy' }

guard:
  drop:
    # The editor saves its layout on every load.
    - { method: POST, path: /settings/user }
