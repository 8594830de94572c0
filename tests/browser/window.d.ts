// What the tests keep on the page's window.
interface Window {
  axe: typeof import("axe-core");
  heard: Record<string, any>[];
  held: (Worker & { isEnded?: boolean })[];
  withholdsPanels?: boolean;
  holds: string | null;
}
