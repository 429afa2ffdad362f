const signIn = () => document.getElementById("sign-in").submit();

// A browser may load a link before the person has chosen to open it.
if (document.prerendering) document.addEventListener("prerenderingchange", signIn);
else signIn();
