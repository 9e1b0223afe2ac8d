// A kind is an outline in a 16x16 box, details painted inside it, and the colour of its sparks.
const LIGHT = "#ffffff70";
const SHADE = "#00000030";

export const THEME = {
  title: "Sugar Parade",
  pieces: "sweets",
  praise: "The jar is full to the lid.",
  shell: { face: "#4D1B3D", edge: "#35102A" },
  kinds: [
    { token: "heart", color: "#ff4f7b", spark: "#FFB8CA",
      outline: "M8 15.5C2 11 0 8 0 5.2 0 .5 6-.5 8 3.5c2-4 8-3 8 1.7 0 2.8-2 5.8-8 10.3z",
      details: [["M2.5 4.5a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0z", LIGHT], ["M0 10q10 5 15-6l1 12H0z", SHADE]] },
    { token: "toffee", color: "#ffa133", spark: "#FFD199",
      outline: "M0 3l4 2.5c2-3.5 6-3.5 8 0L16 3v10l-4-2.5c-2 3.5-6 3.5-8 0L0 13z",
      details: [["M7 2h2.5L7 14H4.5z", LIGHT], ["M0 0h3.5v16H0zM12.5 0H16v16h-3.5z", SHADE]] },
    { token: "mint", color: "#3fdca4", spark: "#A5F5D8",
      outline: "M0.5 8a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z",
      details: [["M8 8L4 0h7zM8 8l8-4v7zM8 8l4 8H5zM8 8l-8 4V5z", "#ffffffb0"]] },
    { token: "star", color: "#ffe047", spark: "#FFF0A3",
      outline: "M8 0l2.9 4.6L16 6l-3.3 4.2.5 5.5L8 13.6l-5.2 2.1.5-5.5L0 6l5.1-1.4z",
      details: [["M8 0v8L0 6z", LIGHT], ["M8 8l8-2-2 10z", SHADE]] },
    { token: "gumdrop", color: "#59b4ff", spark: "#B3DCFF",
      outline: "M1 13C1 5 3.5 1 8 1s7 4 7 12q0 2-2 2H3q-2 0-2-2z",
      details: [["M4.7 5a1.3 1.3 0 1 0 2.6 0a1.3 1.3 0 1 0-2.6 0zM9.5 7.5a1 1 0 1 0 2 0a1 1 0 1 0-2 0zM4 9.5a1 1 0 1 0 2 0a1 1 0 1 0-2 0z", LIGHT], ["M0 12h16v4H0z", SHADE]] },
    { token: "fudge", color: "#c58aff", spark: "#E4C7FF",
      outline: "M4 1h8q3 0 3 3v8q0 3-3 3H4q-3 0-3-3V4q0-3 3-3z",
      details: [["M0 4h16v2H0zM0 10h16v2H0z", LIGHT]] },
  ],
};
