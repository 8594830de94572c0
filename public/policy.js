// Mends the Content-Security-Policy for a frame that is sandboxed without `allow-same-origin`. There WebKit takes
// 'self' to mean no site at all, so the same policy is stated with this site's address instead.
// This script must come just before the policy's tag.

if (self.origin === "null") {
  // A policy cannot be withdrawn. But of two attributes with one name the first counts, so this disarms the tag.
  document.write('<meta http-equiv="disarmed" ');
  // The parser lets observers run before it starts the next script.
  new MutationObserver((_, observer) => {
    const tag = document.querySelector("meta[http-equiv=disarmed]");
    if (!(tag instanceof HTMLMetaElement)) return;
    observer.disconnect();
    const content = tag.content.replaceAll("'self'", location.origin);
    tag.replaceWith(Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }));
  }).observe(document.head, { childList: true });
}
