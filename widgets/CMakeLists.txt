# One library a folder of views. Each uses only those listed before it.

# lutra_widgets(FOLDER USES target...)
function(lutra_widgets folder)
    lutra_library(${folder}_widgets ${folder} ${ARGN})
    lutra_use_qt(lutra_${folder}_widgets)
endfunction()

lutra_widgets(theme USES Qt6::Widgets Qt6::Svg lutra_workbench)
lutra_widgets(frame USES lutra_theme_widgets)
lutra_widgets(plot USES lutra_theme_widgets Qt6::Charts)
lutra_widgets(graph USES lutra_plot_widgets)
lutra_widgets(design USES lutra_theme_widgets)
lutra_widgets(data USES lutra_theme_widgets)
lutra_widgets(estimate USES lutra_plot_widgets)
lutra_widgets(diagnose USES lutra_plot_widgets)
lutra_widgets(explore USES lutra_estimate_widgets)
lutra_widgets(code USES lutra_theme_widgets)
lutra_widgets(trigger USES lutra_explore_widgets lutra_design_widgets)
