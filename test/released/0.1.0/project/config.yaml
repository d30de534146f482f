baseUrl: http://127.0.0.1:39081
concurrency: 1
roles:
  admin:
    username: op://QA/Shop admin/username
    password: op://QA/Shop admin/password
    login:
      url: /login
    signedIn:
      url: /account
      text: Signed in as Admin
  clerk:
    username: op://QA/Shop clerk/username
    password: op://QA/Shop clerk/password
    login:
      url: /login
    signedIn:
      url: /account
      text: Signed in as Clerk
timeouts:
  check: 2
