-- A program that piles up thunks in a counter that it reads only at the end.
import Control.Monad (forM_)
import Data.IORef

main :: IO ()
main = do
  counter <- newIORef (0 :: Integer)
  forM_ [1 .. 1000000] $ \n -> do
    print n
    modifyIORef counter (+ n)
  readIORef counter >>= print
