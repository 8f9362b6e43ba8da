"""Play a clip inside a Tk window: python examples/tk_embedding.py clip.y4m"""

import sys
import tkinter as tk

import yuvkit as yk

clip = yk.open(sys.argv[1])
root = tk.Tk()
root.title("Tk and yuvkit")
root.bind("<Escape>", lambda event: root.destroy())
area = tk.Frame(root, width=640, height=360, background="black")
area.pack(fill="both", expand=True)
slider = tk.Scale(root, to=len(clip) - 1, orient="horizontal")
slider.pack(fill="x")
root.update()  # so that the native window exists


def next_frame():
    if window.draw(clip[slider.get()]):
        slider.set((slider.get() + 1) % len(clip))
        root.after(round(1000 / clip.fps), next_frame)


with clip, yk.Window.attach(area.winfo_id()) as window:
    next_frame()
    root.mainloop()
